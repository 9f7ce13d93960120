// Every kind of surface as triangles, for the work that compares one surface with another.
#pragma once

#include <functional>

#include "host/model/ground.hpp"
#include "kernels/geometry/surface.hpp"

namespace strew::compile {

rules::Face compile_face(const model::Mesh& mesh, const model::Face& face, std::uint32_t first_part);

model::Bounds bounds_of(const rules::Face& face);

/// An endless plane is cut to `limit`.
std::vector<rules::Face> faces_of_plane(const model::Surface& plane, const model::Bounds& limit);

/// A plane's outline, with the plane on the left of each side.
std::vector<model::Rim> outline_of_plane(const model::Surface& plane);

/// The cells of a heightmap that is held whole: the squares between four pixel centres, and the half cells that reach
/// out to its edges. A cell has the column and row of its first corner.
class HeightmapCells {
 public:
  explicit HeightmapCells(const model::Surface& surface);

  std::uint32_t columns() const { return surface_->heights.columns + 1; }
  std::uint32_t rows() const { return surface_->heights.rows + 1; }

  /// Its height is NaN where there is no data.
  model::Point3 corner(std::uint32_t column, std::uint32_t row) const;

  /// The steepest slope within each cell of a row, as a tangent. NaN for a void.
  void measure_row(std::uint32_t row, std::span<float> steepness) const;

  /// With the heightmap on the left of each side.
  std::vector<model::Rim> outline() const;

  /// Visits triangles that are within `tolerance` of the ground: at least those that meet the bounds and the heights.
  void for_each_face(const model::Bounds& bounds, model::Range<double> heights, double tolerance,
                     const std::function<void(const rules::Face&)>& visit) const;

 private:
  rules::HeightCell cell(std::uint32_t column, std::uint32_t row) const;
  model::Point place_of(model::Point indices) const;

  const model::Surface* surface_;
  model::Bounds bounds_;
};

/// The point of the scene at these columns and rows of a raster.
model::Point place_of_pixel(const model::Raster& raster, model::Point pixel);

}  // namespace strew::compile
