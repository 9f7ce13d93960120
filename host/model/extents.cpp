#include "host/model/extents.hpp"

#include "host/model/degrees.hpp"
#include "host/model/units.hpp"

namespace strew::model {
namespace {

Bounds bounds_of(const Scene& scene, const Layer& layer, const std::vector<Bounds>& earlier) {
  if (layer.request == Request::kGrid) return bounds_of_grid(layer.lattice).grown(layer.jitter);
  Bounds bounds;
  for (const ListedPoint& point : layer.points) bounds.add(point.at, layer.jitter);
  for (const std::size_t parent : layer.parents) bounds.add(earlier[parent]);
  if (layer.request == Request::kListed || !layer.parents.empty())
    return bounds.grown(furthest_from_parent(scene, layer));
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
  return bounds.grown(off_centre || layer.ground_constraints.align > 0 ? widest_reach(scene, layer) : 0);
}

}  // namespace

Bounds bounds_of_grid(const Lattice& grid) {
  const Point way = direction_at(grid.rotation);
  const Point span{grid.step.x * (static_cast<double>(grid.shape[0]) - 1),
                   grid.step.y * (static_cast<double>(grid.shape[1]) - 1)};
  Bounds bounds;
  for (const Point corner : Bounds{{}, span}.ring())
    bounds.add(Point{grid.origin.x + way.x * corner.x - way.y * corner.y,
                     grid.origin.y + way.y * corner.x + way.x * corner.y});
  return bounds;
}

double widest_reach(const Scene& scene, const Layer& layer) {
  double scale = layer.scale.max;
  for (const ListedPoint& point : layer.points) scale = std::fmax(scale, point.scale);
  double reach = 0;
  for (const Weight& used : layer.assets) {
    const Asset& asset = scene.assets[used.asset];
    const double lean = layer.ground_constraints.align > 0 ? std::max(std::abs(asset.z.min), std::abs(asset.z.max)) : 0;
    reach = std::max(reach, asset.reach() + lean);
  }
  return reach * scale * (1 + 1e-5);  // Rows hold scales and rotations in float32.
}

double furthest_from_parent(const Scene& scene, const Layer& layer) {
  if (layer.request == Request::kAround) return layer.radius.max;
  double reach = 0;
  for (const std::size_t parent : layer.parents) reach = std::max(reach, widest_reach(scene, scene.layers[parent]));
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
