#include "src/read/rasters/pixel_maps.hpp"

#include <stdexcept>

#include "host/compile/regions.hpp"
#include "host/model/degrees.hpp"
#include "kernels/geometry/raster.hpp"
#include "src/read/rasters/raster_files.hpp"

namespace strew::scene {
namespace {

using model::Point;
using Vec = rules::Vec<double>;

constexpr std::uint32_t kHighestOrder = 12;
constexpr int kPointsPerSide = 64;

/// Rounds to a multiple of `step`, so that results do not depend on PROJ's last bits.
double snapped(double value, double step) { return std::round(value / step) * step; }

model::PixelMap affine_map(const std::array<double, 6>& placement) {
  const double area = placement[1] * placement[5] - placement[2] * placement[4];
  if (!std::isnormal(area)) throw std::runtime_error("has pixels with no area");
  return {{placement[0], placement[3]},
          1,
          2,
          {{}, {placement[5] / area, -placement[4] / area}, {-placement[2] / area, placement[1] / area}, {}}};
}

rules::Chart chart_of(const model::PixelMap& map, Point point) {
  std::vector<Vec> terms(map.terms.size());
  std::ranges::transform(map.terms, terms.begin(), compile::vec_of);
  return rules::chart_at({compile::vec_of(map.origin), map.scale, map.order, compile::view_of(terms)},
                         compile::vec_of(point));
}

model::Ring outline_of(const gdal::RasterData& data, int per_side) {
  const std::array<double, 6>& to = data.placement;
  model::Ring outline;
  model::for_each_side(model::Bounds{{}, {1.0 * data.columns, 1.0 * data.rows}}.ring(), [&](Point a, Point b) {
    for (int i = 0; i < per_side; ++i) {
      const Point pixel{a.x + (b.x - a.x) * i / per_side, a.y + (b.y - a.y) * i / per_side};
      outline.push_back({to[0] + pixel.x * to[1] + pixel.y * to[2], to[3] + pixel.x * to[4] + pixel.y * to[5]});
    }
  });
  return outline;
}

/// Turns a polynomial's values at the nodes into its coefficients, by Newton's divided differences.
void interpolate(const std::vector<double>& nodes, const std::function<double&(std::size_t)>& value) {
  const std::size_t count = nodes.size();
  for (std::size_t step = 1; step < count; ++step) {
    for (std::size_t i = count - 1; i >= step; --i) value(i) = (value(i) - value(i - 1)) / (nodes[i] - nodes[i - step]);
  }
  for (std::size_t node = count - 1; node-- > 0;) {
    for (std::size_t i = node; i + 1 < count; ++i) value(i) -= nodes[node] * value(i + 1);
  }
}

/// The pixel coordinates of points of the scene. PROJ gives longitudes from -180 to 180, and a raster may count to 360
/// or run across the date line, so longitudes are taken about `longitude`.
model::Ring pixels_at(model::Ring points, const gdal::RasterData& data, double longitude) {
  const model::PixelMap own = affine_map(data.placement);
  data.from_scene(points);
  for (Point& point : points) {
    if (data.full_turn > 0) point.x -= data.full_turn * std::round((point.x - longitude) / data.full_turn);
    const Vec pixel = chart_of(own, point).pixel;
    point = {pixel.x, pixel.y};
  }
  return points;
}

double middle_x_of(const gdal::RasterData& data) {
  const model::Bounds own = own_bounds_of(data);
  return (own.low.x + own.high.x) / 2;
}

class Fitter {
 public:
  Fitter(const gdal::RasterData& data, const model::Bounds& bounds)
      : data_(&data),
        origin_{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2},
        half_(std::max(bounds.high.x - origin_.x, bounds.high.y - origin_.y)) {}

  /// Through the true pixels at Chebyshev's nodes.
  model::PixelMap fit(std::uint32_t order, double tolerance) const {
    std::vector<double> nodes(order);
    for (std::uint32_t i = 0; i < order; ++i) nodes[i] = model::direction_at(180 * (i + 0.5) / order).x;
    model::PixelMap map{origin_, 1 / half_, order, pixels_of(grid_of(nodes))};
    // A pixel of a map of the world is kilometres wide, and takes finer steps.
    const double pixel = 2 * half_ / length(compile::vec_of(map.terms.back()) - compile::vec_of(map.terms.front()));
    double step = 0x1p-26;
    while (16 * step * pixel > tolerance && step > 0x1p-48) step /= 2;
    for (Point& term : map.terms) term = {snapped(term.x, step), snapped(term.y, step)};
    for (double Point::* part : {&Point::x, &Point::y}) {
      for (std::size_t j = 0; j < order; ++j)
        interpolate(nodes, [&](std::size_t i) -> double& { return map.terms[j * order + i].*part; });
      for (std::size_t i = 0; i < order; ++i)
        interpolate(nodes, [&](std::size_t j) -> double& { return map.terms[j * order + i].*part; });
    }
    return map;
  }

  bool is_within(const model::PixelMap& map, double tolerance) const {
    const model::Ring points = grid_of({-1, -0.77, -0.4, 0.06, 0.31, 0.85, 1});
    const model::Ring pixels = pixels_of(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const rules::Chart chart = chart_of(map, points[i]);
      if (!(length(chart.step_of(chart.pixel - compile::vec_of(pixels[i]))) <= tolerance)) return false;
    }
    return true;
  }

 private:
  model::Ring grid_of(const std::vector<double>& nodes) const {
    model::Ring points;
    for (const double y : nodes) {
      for (const double x : nodes) points.push_back({origin_.x + x * half_, origin_.y + y * half_});
    }
    return points;
  }

  model::Ring pixels_of(model::Ring points) const { return pixels_at(std::move(points), *data_, middle_x_of(*data_)); }

  const gdal::RasterData* data_;
  Point origin_;
  double half_;
};

bool fit_map(const gdal::RasterData& data, const model::Bounds& bounds, double tolerance, model::Raster& raster) {
  const Fitter fitter(data, bounds);
  for (std::uint32_t order = 3; order <= kHighestOrder; ++order) {
    raster.map = fitter.fit(order, tolerance);
    if (fitter.is_within(raster.map, tolerance)) return true;
  }
  return false;
}

/// A rectangle of whole pixels that covers the bounds. It runs past the raster's sides only if the raster circles the
/// globe.
model::Bounds pixels_within(const model::Bounds& bounds, const gdal::RasterData& data, bool circles) {
  constexpr int kSteps = 8;
  model::Ring points;
  for (int j = 0; j <= kSteps; ++j) {
    for (int i = 0; i <= kSteps; ++i) {
      points.push_back({std::lerp(bounds.low.x, bounds.high.x, 1.0 * i / kSteps),
                        std::lerp(bounds.low.y, bounds.high.y, 1.0 * j / kSteps)});
    }
  }
  double longitude = middle_x_of(data);
  if (circles)
    longitude = data.placement[0] + data.placement[1] * pixels_at({points[points.size() / 2]}, data, longitude)[0].x;
  model::Bounds pixels;
  pixels.add(pixels_at(points, data, longitude));
  if (!std::isfinite(pixels.longest_side())) return {};
  pixels = pixels.grown(2 + pixels.longest_side() / 100);
  const double beyond = circles ? data.columns : 0;
  const auto within = [](double pixel, double min, double max) { return std::clamp(std::floor(pixel), min, max); };
  const Point low{within(pixels.low.x, -beyond, data.columns - 1 + beyond), within(pixels.low.y, 0, data.rows - 1)};
  return {low, {within(pixels.high.x, low.x + 1, data.columns + beyond), within(pixels.high.y, low.y + 1, data.rows)}};
}

}  // namespace

void stretch_over(const model::Bounds& extent, model::Raster& raster) {
  raster.map = affine_map({extent.low.x, (extent.high.x - extent.low.x) / raster.columns, 0, extent.high.y, 0,
                           (extent.low.y - extent.high.y) / raster.rows});
  raster.outline = extent.ring();
}

bool georeference(const gdal::RasterData& data, double tolerance, model::Raster& raster) {
  raster.map = affine_map(data.placement);
  raster.outline = outline_of(data, data.to_scene ? kPointsPerSide : 1);
  if (data.to_scene) data.to_scene(raster.outline);
  model::Bounds bounds;
  for (Point& point : raster.outline) {
    if (std::isnan(point.x + point.y) || std::max(std::abs(point.x), std::abs(point.y)) > rules::kLargestCoordinate) {
      if (data.to_scene) return false;
      throw std::runtime_error("lies beyond the world; check its georeferencing");
    }
    if (data.to_scene) point = {snapped(point.x, 0x1p-8), snapped(point.y, 0x1p-8)};
    bounds.add(point);
  }
  // The outline of a raster that circles the globe is one meridian twice, and holds none of it.
  const model::Bounds own = own_bounds_of(data);
  if (data.full_turn > 0 && own.high.x - own.low.x > data.full_turn / 2) return false;
  return !data.to_scene || fit_map(data, bounds, tolerance, raster);
}

bool georeference_within(const model::Bounds& bounds, gdal::RasterData& data, double tolerance, model::Raster& raster) {
  const double period = data.full_turn / std::abs(data.placement[1]);
  const bool circles = data.full_turn > 0 && data.placement[2] == 0 && data.placement[4] == 0 &&
                       std::abs(period - std::round(period)) < 0.01 && std::round(period) <= data.columns;
  const model::Bounds pixels = pixels_within(bounds, data, circles);
  if (pixels.empty()) return false;
  const double columns = circles ? std::round(period) : data.columns;
  data.pixels =
      shifted(data.pixels, static_cast<std::uint32_t>(pixels.low.x - columns * std::floor(pixels.low.x / columns)),
              static_cast<std::uint32_t>(pixels.low.y), static_cast<std::uint32_t>(columns));
  reframe(data, pixels);
  raster.columns = data.columns;
  raster.rows = data.rows;
  raster.outline = bounds.ring();
  return fit_map(data, bounds, tolerance, raster);
}

}  // namespace strew::scene
