#include "src/write/export/origin.hpp"

#include "host/model/units.hpp"

namespace strew::exports {

model::Point3 origin_for(const model::Scene& scene, const model::Bounds& bounds, model::Range<double> z) {
  if (bounds.empty()) return {};
  const double metre = 1 / model::metres_per_unit(scene.units);
  const double near = 8192 * metre;  // Up to here floats step by under a millimetre.
  const double step = std::pow(10, std::round(std::log10(100 * metre)));  // A round origin is exact as a float, too.
  const auto middle = [&](double low, double high) { return std::round((low + high) / 2 / step) * step + 0; };
  model::Point3 origin;
  if (std::max({-bounds.low.x, -bounds.low.y, bounds.high.x, bounds.high.y}) > near)
    origin = {middle(bounds.low.x, bounds.high.x), middle(bounds.low.y, bounds.high.y), 0};
  if (std::max(-z.min, z.max) > near) origin.z = middle(z.min, z.max);
  return origin;
}

model::Point3 default_origin(const model::Scene& scene) {
  model::Bounds zones;
  model::Bounds points;
  for (const model::Layer& layer : scene.layers) {
    for (const std::size_t area : layer.areas) zones.add(scene.areas[area].outline);
    points.add(layer.point_bounds());
  }
  model::Bounds ground;
  for (const model::Surface& surface : scene.surfaces) ground.add(surface.extent.outline);
  if (zones.empty()) zones = ground;
  return origin_for(scene, zones.empty() ? points : zones);
}

}  // namespace strew::exports
