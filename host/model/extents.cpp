#include "host/model/extents.hpp"

#include "host/model/solids.hpp"
#include "host/model/units.hpp"

namespace strew::model {
namespace {

Bounds bounds_of(const Scene& scene, const Layer& layer, const std::vector<Bounds>& earlier) {
  Bounds bounds = layer.point_bounds().grown(layer.jitter());
  for (const std::size_t parent : layer.parents()) bounds.add(earlier[parent]);
  if (!layer.draws_from_zone()) return bounds.grown(furthest_from_parent(scene, layer));
  if (layer.areas.empty()) bounds.add(Point{}, kUnlimited);
  for (const std::size_t index : layer.areas) {
    const Area& area = scene.areas[index];
    Bounds own;
    own.add(area.outline);
    bounds.add(own.grown(area.bulge + area.outline.slack));
  }
  // A pivot need not lie in its own footprint, which is what the zone holds.
  const bool off_centre = std::ranges::any_of(
      layer.assets, [&](const Weight& used) { return scene.assets[used.asset].form == Form::kPolygon; });
  return bounds.grown(off_centre || layer.may_tilt() || layer.rests || layer.is_free() ? widest_reach(scene, layer)
                                                                                       : 0);
}

}  // namespace

double widest_reach(const Scene& scene, const Layer& layer) {
  const double scale = layer.max_scale();
  double reach = 0;
  for (const Weight& used : layer.assets) {
    const Bulk bulk = bulk_of(layer, scene.assets[used.asset]);
    const double lean = layer.may_tilt() ? std::max(std::abs(bulk.z.min), std::abs(bulk.z.max)) : 0;
    reach = std::max(reach, bulk.reach + lean);
  }
  return reach * scale * (1 + 1e-5);  // Rows hold scales and rotations in float32.
}

double furthest_from_parent(const Scene& scene, const Layer& layer) {
  if (const auto ring = layer.ring()) return ring->max;
  double reach = 0;
  for (const std::size_t parent : layer.parents()) reach = std::max(reach, widest_reach(scene, scene.layers[parent]));
  return reach;
}

std::vector<Bounds> pivot_bounds(const Scene& scene) {
  std::vector<Bounds> layers;
  layers.reserve(scene.layers.size());
  for (const Layer& layer : scene.layers)
    layers.push_back(bounds_of(scene, layer, layers).grown(kSkinInMetres / metres_per_unit(scene.units)));
  return layers;
}

}  // namespace strew::model
