// Bounds on all the ground over a box in plan, as sheets that lie one above another.
#pragma once

#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// A plane, a heightmap, or those faces of a mesh whose heights overlap. What is not known is unbounded.
struct Sheet {
  std::uint32_t surface = 0;
  double low = -rules::kInfinity;
  double high = rules::kInfinity;
  double min_steepness = 0;
  double max_steepness = rules::kInfinity;
  bool whole = false;     // The sheet lies over each point of the box once, with no step, wall or change of rank.
  bool ranked = true;     // The layer may stand on some of the sheet.
  bool some_nogo = true;  // `some_nogo` and `all_nogo` go by the sheet's parts, not by a raster of classes.
  bool all_nogo = false;
};

class SheetFinder {
 public:
  explicit SheetFinder(const rules::Layer& layer)
      : ground_(&layer.ground), ranks_(layer.ground_constraints.choice.ranks) {}

  /// Replaces `sheets`, in order of `low`. Reads up to `max_faces` of each mesh and `max_pixels` of each
  /// heightmap.
  void find(const Box& box, double max_faces, double max_pixels, std::vector<Sheet>& sheets);

 private:
  /// One face, as a sheet of its own.
  struct Facet {
    Sheet sheet;
    std::uint64_t open_sides = 0;  // As `rules::open_sides_of` gives them.
    std::uint32_t kind = 0;        // The face's rank and winding.
    bool covers_point = false;
  };

  Sheet sheet_of_part(std::uint32_t surface, std::uint32_t part) const;
  void add_plane(std::uint32_t index, const Box& box, std::vector<Sheet>& sheets) const;
  void add_heightmap(std::uint32_t index, const Box& box, double max_pixels, std::vector<Sheet>& sheets) const;
  bool gather_faces(std::uint32_t index, const Box& box, double max_faces);
  void add_mesh(std::uint32_t index, const Box& box, double max_faces, std::vector<Sheet>& sheets);

  const rules::Ground* ground_;
  rules::Span<rules::Rank> ranks_;
  std::vector<Facet> facets_;
};

/// A point of the box that is unlikely to lie on a side of a regular mesh.
inline rules::Position sample_point_of(const Box& box) {
  return box.low + rules::Position{(box.high.x - box.low.x) / 97 * 41, (box.high.y - box.low.y) / 89 * 53};
}

/// The distance from the middle of a box to its corners, in units and never too short.
inline float reach_of(const Box& box) {
  return 0.501F * length(rules::to_units<float>(box.high - box.low + rules::Position{4, 4}));
}

}  // namespace strew::compile
