#include "host/verify/request_indexes.hpp"

#include "host/model/units.hpp"

namespace strew::verify {
namespace {

BoundsIndex index_of_sites(const model::Layer& layer) {
  std::vector<model::Bounds> bounds;
  for (const model::ListedPoint& point : layer.points()) bounds.push_back({point.at, point.at});
  if (const auto* along = layer.request_as<model::AlongRequest>()) {
    for (const model::Station& station : along->tracks.stations) {
      model::Bounds& own = bounds.emplace_back();
      for_each_stretch(along->tracks, station, [&](const model::Curve& curve) { own.add(model::bounds_of(curve)); });
    }
  }
  return BoundsIndex(bounds);
}

void index_guides(const model::Along& along, IndexedRequest& indexed) {
  indexed.guides = model::guides_of(along);
  std::vector<model::Bounds> bounds;
  for (std::uint32_t i = 0; i < indexed.guides.size(); ++i) {
    const model::Guide& guide = indexed.guides[i];
    for (std::uint32_t leg = 0; leg < guide.legs.size(); ++leg) {
      indexed.legs.emplace_back(i, leg);
      bounds.push_back(model::bounds_of(guide.legs[leg].curve).grown(guide.half_width));
    }
  }
  indexed.leg_index = BoundsIndex(bounds);
}

void index_plots(const model::LatticeRequest& lattice, double metres_per_unit, IndexedRequest& indexed) {
  indexed.plots = model::plots_of(lattice, metres_per_unit);
  std::vector<model::Bounds> bounds;
  for (const model::Plot& plot : indexed.plots) {
    indexed.plot_regions.emplace_back(model::Region{{plot.polygon}, {}});
    bounds.emplace_back().add(plot.polygon[0]);
  }
  indexed.plot_index = BoundsIndex(bounds);
}

void index_faced(const model::Region& region, IndexedRequest& indexed) {
  indexed.faced = region.capsules;
  for (const model::Polygon& polygon : region.polygons)
    model::for_each_side(polygon, [&](Point from, Point to) { indexed.faced.push_back({from, to}); });
  std::vector<model::Bounds> bounds(indexed.faced.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i].add(indexed.faced[i]);
  indexed.faced_index = BoundsIndex(bounds);
}

}  // namespace

IndexedRequest::IndexedRequest(const model::Scene& scene, const model::Layer& layer, bool foreign)
    : sites(foreign ? index_of_sites(layer) : BoundsIndex()) {
  if (const auto* along = layer.request_as<model::AlongRequest>()) index_guides(*along, *this);
  if (const auto* lattice = layer.request_as<model::LatticeRequest>())
    index_plots(*lattice, model::metres_per_unit(scene.units), *this);
  if (layer.face.to == model::FaceTo::kObstacle) index_faced(scene.obstacles[layer.face.layer].region, *this);
  if (layer.face.to == model::FaceTo::kZone) index_faced(scene.zones[layer.face.layer].region, *this);
}

}  // namespace strew::verify
