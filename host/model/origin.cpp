#include "host/model/origin.hpp"

#include "host/model/units.hpp"

namespace strew::model {
namespace {

/// Of the points and lines as they are given, before any offset or jitter.
Bounds bounds_of_sites(const Scene& scene) {
  Bounds bounds;
  for (const Layer& layer : scene.layers) {
    const auto* along = layer.request_as<AlongRequest>();
    along != nullptr ? bounds.add(along->shape) : bounds.add(layer.point_bounds());
  }
  return bounds;
}

Bounds bounds_of_zones(const Scene& scene) {
  Bounds zones;
  for (const Zone& zone : scene.zones) zones.add(zone.region);
  for (const Layer& layer : scene.layers) {
    for (const std::size_t area : layer.areas) zones.add(scene.areas[area].outline);
  }
  Bounds ground;
  for (const Surface& surface : scene.surfaces) ground.add(surface.extent.outline);
  // A named zone may come from a map of far more than the ground.
  if (std::ranges::all_of(scene.surfaces, &Surface::bounded)) zones = zones.cut_to(ground);
  if (zones.empty()) zones = ground;
  return zones.empty() ? bounds_of_sites(scene) : zones;
}

/// Of the meshes and planes, an endless plane being taken at `at`. A folder holds only its window's part of a
/// heightmap, so none counts.
Range<double> heights_of_ground(const Scene& scene, Point at) {
  Range<double> z{kUnlimited, -kUnlimited};
  const auto add = [&](double height) { z = {std::min(z.min, height), std::max(z.max, height)}; };
  for (const Surface& surface : scene.surfaces) {
    if (surface.kind == SurfaceKind::kPlane) add(surface.bounded ? surface.origin.z : surface.plane_height(at));
    for (const Point3& vertex : surface.mesh.vertices) add(vertex.z);
  }
  return z;
}

}  // namespace

Point3 origin_of(const Scene& scene) {
  if (scene.origin) return *scene.origin;
  const auto [low, high] = bounds_of_zones(scene);
  if (low.x > high.x) return {};
  const double metre = 1 / metres_per_unit(scene.units);
  const double near = 8192 * metre;  // Up to here floats step by under a millimetre.
  const double step = std::pow(10, std::round(std::log10(100 * metre)));  // A round origin is exact as a float, too.
  const auto middle = [&](double from, double to) { return std::round((from + to) / 2 / step) * step + 0; };
  Point3 origin;
  if (std::max({-low.x, -low.y, high.x, high.y}) > near) origin = {middle(low.x, high.x), middle(low.y, high.y), 0};
  const Range<double> z = heights_of_ground(scene, {(low.x + high.x) / 2, (low.y + high.y) / 2});
  if (std::max(-z.min, z.max) > near) origin.z = middle(z.min, z.max);
  return origin;
}

}  // namespace strew::model
