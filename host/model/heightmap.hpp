// Reads a raster at a point of the scene, in doubles and without the kernels.
#pragma once

#include <optional>

#include "host/model/ground.hpp"
#include "host/model/hit.hpp"

namespace strew::model {

/// In pixels and in units: a listed point may lie on an edge.
constexpr double kOnEdge = 2e-7;

/// Columns and rows for a step along x, and for one along y.
inline std::array<Point, 2> pixel_steps(const Raster& raster, Point point) {
  const std::vector<Point>& terms = raster.map.terms;
  if (raster.map.order == 2 && terms[3] == Point{}) return {terms[1] * raster.map.scale, terms[2] * raster.map.scale};
  return {(raster.map.pixel_of(point + Point{4, 0}) - raster.map.pixel_of(point - Point{4, 0})) * 0.125,
          (raster.map.pixel_of(point + Point{0, 4}) - raster.map.pixel_of(point - Point{0, 4})) * 0.125};
}

inline bool holds_pixel(const Raster& raster, Point pixel) {
  return pixel.x >= -kOnEdge && pixel.y >= -kOnEdge && pixel.x <= raster.columns + kOnEdge &&
         pixel.y <= raster.rows + kOnEdge;
}

/// Far from its raster, a fitted map means nothing.
inline bool is_mapped(const Raster& raster, Point point) {
  const Point offset = (point - raster.map.origin) * raster.map.scale;
  return raster.map.order <= 2 || std::max(std::abs(offset.x), std::abs(offset.y)) < 1.1;
}

/// The height and gradient of a heightmap, or nothing where it has no data. `pixel_at(raster, column, row)` reads it.
template <typename PixelAt>
std::optional<Hit> hit_on_heightmap(const Surface& surface, Point point, PixelAt pixel_at) {
  const Raster& raster = surface.heights;
  const Point pixel = raster.map.pixel_of(point);
  if (!is_mapped(raster, point) || !holds_pixel(raster, pixel)) return std::nullopt;
  const Point first{std::floor(pixel.x - 0.5), std::floor(pixel.y - 0.5)};
  const auto value = [&](double right, double down) {
    const auto column = static_cast<std::uint32_t>(std::clamp(first.x + right, 0.0, raster.columns - 1.0));
    const auto row = static_cast<std::uint32_t>(std::clamp(first.y + down, 0.0, raster.rows - 1.0));
    return static_cast<double>(pixel_at(raster, column, row));
  };
  const std::array z{value(0, 0), value(1, 0), value(0, 1), value(1, 1)};
  if (std::isnan(z[0] + z[1] + z[2] + z[3])) return std::nullopt;
  const auto [u, v] = pixel - first - Point{0.5, 0.5};
  const Point shares = !surface.triangles ? Point{v, u} : u > v ? Point{0, 1} : Point{1, 0};
  const Point slope{(1 - shares.x) * (z[1] - z[0]) + shares.x * (z[3] - z[2]),
                    (1 - shares.y) * (z[2] - z[0]) + shares.y * (z[3] - z[1])};
  const double height = surface.triangles ? z[0] + dot(slope, {u, v})
                                          : (1 - v) * ((1 - u) * z[0] + u * z[1]) + v * ((1 - u) * z[2] + u * z[3]);
  const auto [per_x, per_y] = pixel_steps(raster, point);
  return Hit{height, {dot(slope, per_x), dot(slope, per_y)}};
}

}  // namespace strew::model
