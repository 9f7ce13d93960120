// Conservative rasterisation of a layer's zones. Work and memory follow the squares that a zone reaches, never its
// bounding box.
#pragma once

#include <optional>
#include <vector>

#include "kernels/rules/layer.hpp"

namespace strew {

struct ZoneSquare {
  rules::Position index;  // The square's column and row.
  rules::Box reached;     // The part of the square that the zone may reach.
};

/// Holds every pivot that the zones accept in `static_constraints.part`. Nothing if the zones have no area there.
std::optional<rules::Box> zone_bounds(const rules::StaticConstraints& static_constraints);

/// The squares of `side` ticks from `origin` that hold a pivot that the zones accept, row by row. Nothing if there are
/// over `limit`.
std::optional<std::vector<ZoneSquare>> zone_squares(const rules::StaticConstraints& static_constraints,
                                                    rules::Position origin, std::int64_t side, std::size_t limit);

/// Some squares of one row, from the first column to the last.
struct ZoneRun {
  std::int64_t row = 0;
  std::int64_t first = 0;
  std::int64_t last = 0;
};

/// The world-aligned squares of `side` ticks that the zones reach, as runs, for where they are too many to list singly.
/// The runs are apart, and in order.
std::vector<ZoneRun> zone_runs(const rules::StaticConstraints& static_constraints, std::int64_t side);

/// True if `test(corner)` holds for one of the grid's squares that the box meets.
template <typename Test>
bool any_square(const rules::CellClassGrid& grid, const rules::Box& box, Test test) {
  for (std::int64_t row = (box.low.y - grid.origin.y) >> grid.shift; row <= (box.high.y - grid.origin.y) >> grid.shift;
       ++row) {
    for (std::int64_t column = (box.low.x - grid.origin.x) >> grid.shift;
         column <= (box.high.x - grid.origin.x) >> grid.shift; ++column) {
      if (test(grid.origin + rules::Position{column, row} * (std::int64_t{1} << grid.shift))) return true;
    }
  }
  return false;
}

/// False if the cell classes show that no draw of up to this radius in the box can pass the static constraints.
bool is_viable(const rules::CellClassGrid& grid, const rules::Box& box, float radius);

/// The largest upright outer radius that the layer deals, scale included. Cell classes for it hold for all of them.
float largest_outer_radius(const rules::Layer& layer);

}  // namespace strew
