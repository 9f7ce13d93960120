// The ground that a crowd can walk on, as convex nodes with portals between them and walls about them.
#pragma once

#include "host/model/bounds_index.hpp"
#include "src/write/crowd/patches.hpp"

namespace strew::crowd {

/// Floors that are no further apart than this in plan are one.
constexpr double kSeam = model::kStepInMetres + kSmoothing;

/// A stretch of a node's outline, with the node on its left.
struct Border : Segment {
  std::size_t node = 0;
  std::size_t twin = kNone;  // The border across a portal. A wall has none.

  bool is_wall() const { return twin == kNone; }
};

struct Node {
  Ring corners;  // Convex, anticlockwise, and reaching over any crack at its portals.
  std::size_t patch = 0;
  std::vector<std::size_t> borders;  // Anticlockwise.
};

/// Where something stands.
struct Footing {
  std::size_t node = kNone;
  Point at;
};

class WalkMesh {
 public:
  WalkMesh() = default;

  /// A gap narrower than `pinch` is a portal of its own.
  WalkMesh(const model::Scene& scene, std::vector<Patch> all_patches, Gait gait, double pinch,
           const scene::PolygonTools& tools);

  /// By node, whether it can be walked to from these. `kNone` may be among them.
  std::vector<bool> joined_to(std::vector<std::size_t> starts) const;

  /// Drops the ground that cannot be walked to from these nodes. Returns each node's new index, or `kNone`.
  std::vector<std::size_t> keep_joined_to(std::vector<std::size_t> starts);

  const Plane& plane_of(std::size_t node) const { return patches[nodes[node].patch].plane; }

  /// The nearest ground within `reach` in plan and `rise` in height, or else the point itself with no node.
  Footing footing_near(Point3 point, double reach, double rise) const;

  /// The nearest point that is so far inside the node that it is still there in 32-bit floats.
  Footing footing_in(std::size_t node, Point point) const;

  std::vector<std::size_t> nodes_near(const model::Bounds& bounds) const;

  /// The nodes of other floors over and under a footing.
  std::vector<std::size_t> other_floors_at(Footing footing) const;

  /// The nodes that lie over or under a node.
  std::vector<std::size_t> overlapping(std::size_t node) const;

  /// The wall that starts where this one ends.
  std::size_t wall_after(std::size_t wall) const;

  std::vector<Patch> patches;
  std::vector<Node> nodes;
  std::vector<Border> borders;

 private:
  /// Cuts the nodes that have two portals along one line, since a funnel from one to the other has no width. Returns
  /// false if there are none.
  bool part_portals_in_line();
  void index_nodes();

  model::BoundsIndex index_;
};

}  // namespace strew::crowd
