// The ground as a walker finds it: which faces can be trodden, and which floors over a point can be stood on.
#pragma once

#include <optional>

#include "host/compile/surface_faces.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/reach.hpp"

namespace strew::compile {

enum class Tread : std::uint8_t {
  kWalkable,
  kNogo,
  kObstruction,  // Too steep, or an underside.
};

/// Where a vertical line meets a surface.
struct GroundHit {
  rules::Slant slant;
  std::uint32_t surface = 0;
  Tread tread = Tread::kWalkable;
};

/// What lies over one point, from the bottom up.
struct Column {
  std::vector<GroundHit> hits;
  std::vector<GroundHit> floors;  // The hits that one can stand on.
};

class WalkableGround {
 public:
  /// The gait's `height` is not read. The scene has no large heightmap.
  WalkableGround(const model::Scene& scene, const rules::Ground& ground, const rules::Gait& gait);

  const model::Scene& scene() const { return *scene_; }
  const rules::Ground& ground() const { return *ground_; }

  /// `face` is among the items of the mesh's BVH.
  Tread tread_of(std::uint32_t mesh, const rules::Face& face) const {
    return treads_[mesh][static_cast<std::size_t>(&face - ground_->surfaces[mesh].faces.items.data)];
  }

  Tread tread_of_plane(std::uint32_t plane) const { return treads_[plane][0]; }

  /// False beyond the heightmap's `HeightmapCells`. Its classes are left out.
  bool cell_is_walkable(std::uint32_t heightmap, std::int64_t column, std::int64_t row) const;

  /// A floor can be stood on if it is walkable, has `height` free over it, and is not just under another floor. What
  /// is within `leeway` of those limits is taken to keep them.
  void probe(rules::Vec<double> at, double height, Column& column, double leeway = 0) const;

  /// The highest step within a surface. A nav mesh's polygons are joined whatever their heights, but for one who can
  /// take no ordinary step.
  double step_within(std::uint32_t surface, double height) const;

 private:
  Tread tread_of_slope(std::uint32_t surface, rules::Vec<double> at, const rules::Slant& slant) const;
  bool is_side_of_step(std::uint32_t surface, rules::Vec<double> at, const rules::Slant& slant) const;
  double span_of_step() const;
  std::vector<Tread> treads_of_mesh(std::uint32_t index) const;
  std::vector<Tread> treads_of_heightmap(std::uint32_t index) const;
  void add_hits(std::uint32_t index, rules::Vec<double> at, std::vector<GroundHit>& hits) const;

  const model::Scene* scene_;
  const rules::Ground* ground_;
  rules::Gait gait_;
  std::vector<std::vector<Tread>> treads_;  // By surface, and then by face or by cell.
};

}  // namespace strew::compile
