// The cells of a raster that nobody can walk on.
#pragma once

#include "host/verify/transect.hpp"

namespace strew::verify {

/// A heightmap's cells lie between the centres of its pixels. A class raster's cells are its pixels.
class BarredCells {
 public:
  BarredCells() = default;

  /// The voids, and the cells that are steeper than `max_gradient` at their middles, unless `is_step(middle, size)`.
  static BarredCells of_heights(const model::Raster& heights, double max_gradient,
                                const std::function<bool(Point, double)>& is_step);

  /// The pixels whose class the surface's `nogo` names.
  static BarredCells of_classes(const model::Surface& surface);

  bool empty() const { return barred_.empty(); }

  /// The shorter side of the cell at a point.
  double cell_size(Point point) const;

  /// A rectangle of pixel coordinates about all within `distance` of the point.
  model::Bounds pixels_near(Point point, double distance) const;

  /// True if `test` accepts the corners of a barred cell that may be within `distance` of the point.
  bool any_near(Point point, double distance, const std::function<bool(const std::array<Point, 4>&)>& test) const;

  /// True if a barred cell is within `distance` of the point.
  bool any_within(Point point, double distance) const;

  /// Calls `visit(stretch, ends, is_barred)` for each half cell under the line, up to `verge` beyond the raster. `ends`
  /// are in pixel coordinates.
  void for_each_under(const Transect& line, double verge,
                      const std::function<void(Stretch, const std::array<Point, 2>&, bool)>& visit) const;

 private:
  BarredCells(const model::Raster& raster, bool between_centres);

  /// The column and the row of the cell that is nearest to pixel coordinates.
  std::array<std::size_t, 2> cell_at(Point pixel) const;

  const model::Raster* raster_ = nullptr;
  model::Bounds bounds_;  // Of the raster, in the scene.
  double shift_ = 0;      // From pixel coordinates to those of cells.
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::vector<bool> barred_;
};

/// A heightmap's height at pixel coordinates. It is level beyond its outer centres, and NaN in a void.
double height_at_pixel(const model::Surface& heightmap, Point pixel);

}  // namespace strew::verify
