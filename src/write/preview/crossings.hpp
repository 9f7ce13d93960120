#pragma once

#include <cstdint>

#include "host/model/geometry.hpp"

namespace strew::preview {

/// Where a polygon's side crosses a scanline.
struct Crossing {
  static constexpr int kSteps = 256;  // In a pixel.

  int x = 0;  // In steps.
  std::uint16_t row = 0;
  std::uint16_t line = 0;  // Within the row.
};

/// The pixel, or scanline, that holds a coordinate, kept within 0 to `limit`. NaN gives 0.
inline int clamped_floor(double coordinate, int limit) {
  return coordinate > 0 ? static_cast<int>(std::min<double>(coordinate, limit)) : 0;
}

/// Calls `visit(row, x)` where a side crosses the middle of a row. Polygons that share a side get the same crossings.
template <typename Visit>
void for_each_crossing(model::Point a, model::Point b, int rows, Visit visit) {
  if (a.y > b.y) std::swap(a, b);
  for (int row = clamped_floor(a.y + 0.5, rows), end = clamped_floor(b.y + 0.5, rows); row < end; ++row)
    visit(row, a.x + (row + 0.5 - a.y) / (b.y - a.y) * (b.x - a.x));
}

/// The crossings of a polygon in pixels, by row and then by x, clamped to the width. Each scanline has an even number.
inline std::vector<Crossing> crossings_of(const model::Polygon& polygon, int width, int height, int lines_per_row) {
  std::vector<Crossing> crossings;
  model::for_each_side(polygon, [&](model::Point a, model::Point b) {
    for_each_crossing({a.x, a.y * lines_per_row}, {b.x, b.y * lines_per_row}, height * lines_per_row,
                      [&](int line, double x) {
                        crossings.push_back({clamped_floor(x * Crossing::kSteps + 0.5, width * Crossing::kSteps),
                                             static_cast<std::uint16_t>(line / lines_per_row),
                                             static_cast<std::uint16_t>(line % lines_per_row)});
                      });
  });
  std::ranges::stable_sort(crossings, {},
                           [](Crossing crossing) { return (std::int64_t{crossing.row} << 32) + crossing.x; });
  return crossings;
}

}  // namespace strew::preview
