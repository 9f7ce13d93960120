#include "src/write/preview/view.hpp"

#include "host/model/extents.hpp"
#include "host/model/solids.hpp"

namespace strew::preview {
namespace {

/// `earlier` holds the bounds of the layers before `layer`.
model::Bounds bounds_of(const model::Scene& scene, const model::Layer& layer,
                        const std::vector<model::Bounds>& earlier) {
  model::Bounds bounds;
  for (const std::size_t area : layer.areas) bounds.add(scene.areas[area].outline);
  if (!bounds.empty()) return bounds;
  const double ring = layer.ring().value_or(model::Range<double>{}).max;
  double reach = layer.jitter() + ring;
  for (const model::Weight& used : layer.assets)
    reach = std::max(reach, bulk_of(layer, scene.assets[used.asset]).reach * layer.scale.max);
  bounds = layer.point_bounds().grown(reach);
  for (const std::size_t parent : layer.parents()) bounds.add(earlier[parent].grown(ring));
  return bounds;
}

}  // namespace

model::Bounds bounds_to_show(const model::Scene& scene) {
  std::vector<model::Bounds> layers;
  model::Bounds all;
  for (const model::Layer& layer : scene.layers) {
    layers.push_back(bounds_of(scene, layer, layers));
    all.add(layers.back());
  }
  model::Bounds with_floors = all;
  for (const model::Surface& surface : scene.surfaces) {
    if (surface.kind != model::SurfaceKind::kHeightmap) with_floors.add(surface.extent.outline);
  }
  if (all.empty() || with_floors.longest_side() < 4 * all.longest_side()) all = with_floors;
  if (all.empty()) all.add({}, 1);
  if (all.longest_side() == 0) all.add(all.low, 1);
  return all;
}

View View::of(const model::Bounds& bounds, model::Point max, double min) {
  const double rim = 0.03 * std::max(bounds.longest_side(), 1e-6);
  const model::Point extent{bounds.high.x - bounds.low.x + 2 * rim, bounds.high.y - bounds.low.y + 2 * rim};
  const double scale = std::min(max.x / extent.x, max.y / extent.y);
  const model::Point size{std::max(extent.x * scale, min), std::max(extent.y * scale, min)};
  return {{(bounds.low.x + bounds.high.x - size.x / scale) / 2, (bounds.low.y + bounds.high.y + size.y / scale) / 2},
          scale,
          static_cast<int>(size.x),
          static_cast<int>(size.y)};
}

model::Polygon View::pixels(model::Polygon polygon) const {
  for (model::Ring& ring : polygon) {
    for (model::Point& point : ring) point = pixel(point);
  }
  return polygon;
}

}  // namespace strew::preview
