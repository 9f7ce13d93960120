#include "host/verify/world.hpp"

#include <fmt/format.h>

#include <charconv>

#include "host/model/extents.hpp"
#include "host/model/solids.hpp"
#include "host/model/units.hpp"
#include "host/report/attribute_columns.hpp"
#include "host/verify/field_values.hpp"

namespace strew::verify {
namespace {

LayerRules rules_of(const model::Scene& scene, std::size_t index) {
  const model::Layer& layer = scene.layers[index];
  LayerRules rules{.plain = layer.species.empty() ? layer.species_at(0)
                                                  : model::Species{.spacing = layer.min_spacing, .scale = layer.scale},
                   .is_free = layer.is_free(),
                   .is_posed = model::is_posed(scene, layer),
                   .attribute_sources = attribute_sources(scene, index)};
  for (const model::FieldId id : fields_of(layer)) {
    rules.reads_fields = rules.reads_fields || id != model::kNoField;
    for_each_layer_measured(scene, id,
                            [&](std::size_t other, double reach) { rules.layers_measured.emplace_back(other, reach); });
  }
  return rules;
}

}  // namespace

IndexedField::IndexedField(const model::Field& field, double skin) : outline(field.outline) {
  std::vector<model::Bounds> bounds;
  for (const model::Feature& feature : field.features) {
    features.emplace_back(feature.region);
    model::Bounds own;
    own.add(feature.region);
    bounds.push_back(own.empty() ? bounds_about({}, 0) : own.grown(feature.region.slack + skin));
  }
  feature_index = BoundsIndex(bounds);
}

struct World::Indexes {
  Indexes(const model::Scene& scene, double skin, bool foreign)
      : shapes(scene), records(model::records_of(scene.surfaces)) {
    for (const model::Surface& surface : scene.surfaces) surfaces.emplace_back(surface, surfaces.size(), skin);
    std::vector<model::Bounds> bounds;
    for (const model::Obstacle& obstacle : scene.obstacles) {
      obstacles.emplace_back(obstacle.region);
      model::Bounds own;
      own.add(obstacle.region);
      bounds.push_back(own.empty() ? bounds_about({}, obstacle.pad) : own.grown(obstacle.pad));
    }
    obstacle_index = BoundsIndex(bounds);
    for (const model::Zone& zone : scene.zones) zones.emplace_back(zone.region);
    for (const model::Area& area : scene.areas) areas.emplace_back(area, model::metres_per_unit(scene.units));
    for (const model::Field& field : scene.fields) fields.emplace_back(field, skin);
    const std::vector<model::Bounds> pivots = model::pivot_bounds(scene);
    for (const model::Layer& layer : scene.layers) {
      excluded.emplace_back(layer.exclude);
      layer_rules.push_back(rules_of(scene, layer_rules.size()));
      extents.push_back({pivots[extents.size()], model::widest_reach(scene, layer),
                         model::furthest_from_parent(scene, layer) + skin});
      requests.emplace_back(scene, layer, foreign);
    }
  }

  TrueShapes shapes;
  std::vector<model::SurfaceRecord> records;
  std::vector<IndexedSurface> surfaces;
  std::vector<IndexedRegion> obstacles;
  std::vector<IndexedRegion> zones;
  std::vector<IndexedRegion> excluded;
  std::vector<IndexedArea> areas;
  std::vector<IndexedField> fields;
  std::vector<LayerExtent> extents;
  std::vector<LayerRules> layer_rules;
  std::vector<IndexedRequest> requests;
  BoundsIndex obstacle_index;
};

World::World(const model::Scene& checked, const Reading& how)
    : scene(&checked),
      reading(how),
      nanometre(1e-9 / model::metres_per_unit(checked.units)),
      skin(model::kSkinInMetres / model::metres_per_unit(checked.units)),
      step(model::kStepInMetres / model::metres_per_unit(checked.units)),
      layers(checked.layers.size()),
      indexes_(std::make_shared<Indexes>(checked, skin, how.foreign)),
      obstacle_index_(&indexes_->obstacle_index) {
  shapes = &indexes_->shapes;
  records = indexes_->records;
  surfaces = indexes_->surfaces;
  obstacles = indexes_->obstacles;
  zones = indexes_->zones;
  excluded = indexes_->excluded;
  areas = indexes_->areas;
  fields = indexes_->fields;
  extents = indexes_->extents;
  layer_rules = indexes_->layer_rules;
  requests = indexes_->requests;
}

World World::with(const Scope& other) const {
  World copy = *this;
  copy.scope = other;
  const char* end = other.scene_name.data() + other.scene_name.size();
  std::uint64_t number = 0;
  if (const auto read = std::from_chars(other.scene_name.data(), end, number);
      read.ec == std::errc() && read.ptr == end)
    copy.reading.seed = number;
  return copy;
}

const model::Species& World::species_of(const Row& row) const {
  const model::Layer& layer = scene->layers[row.layer];
  if (layer.species.empty()) return layer_rules[row.layer].plain;
  const auto used = std::ranges::find(layer.assets, static_cast<std::size_t>(row.asset), &model::Weight::asset);
  const auto index = static_cast<std::size_t>(used - layer.assets.begin());
  return index < layer.species.size() ? layer.species[index] : layer_rules[row.layer].plain;
}

bool World::may_lie_outside(std::size_t layer, Point point, double distance) const {
  if (!reading.window) return false;
  const model::Bounds near = bounds_about(point, distance).cut_to(extents[layer].pivots);
  return !near.empty() &&
         !(reading.window->holds(near.low.x, near.low.y) && reading.window->holds(near.high.x, near.high.y));
}

bool World::share_height(const Heights& a, const Heights& b, Doubt doubt) const {
  const double lean = static_cast<int>(doubt) * skin / 100;
  const auto is_under = [&](const Heights& lower, const Heights& upper) {
    return lower.high <= upper.low + lean && lower.low < upper.low + std::min(lean, 0.0);
  };
  return !is_under(a, b) && !is_under(b, a);
}

bool World::same_level(const Heights& a, const Heights& b, Doubt doubt) const {
  // The floors of an asset's mesh are placed on in float32, so whether another ground is level with one is in doubt.
  if (a.floors_of != b.floors_of && std::abs(a.ground - b.ground) < skin / 100 && (a.low == a.high || b.low == b.high))
    return doubt == Doubt::kYes;
  if (share_height(a, b, doubt)) return true;
  if (a.on_deck && b.on_deck) return a.ground == b.ground;
  return std::abs(a.ground - b.ground) <= scene->level_gap - static_cast<int>(doubt) * skin / 100;
}

Heights World::heights_of(model::Range<double> z) const {
  double deck = -model::kUnlimited;
  for (const model::Surface& surface : scene->surfaces) {
    if (surface.is_deck() && surface.origin.z <= z.min) deck = std::max(deck, surface.origin.z);
  }
  return {deck > -model::kUnlimited ? deck : z.min, z.min, z.max, deck > -model::kUnlimited};
}

std::string World::label(const Row& row) const {
  const std::string layer = row.layer < layers.size() ? scene->layers[row.layer].name : "?";
  return fmt::format("{}{} {} {} at ({:.9g}, {:.9g})",
                     scope.scene_name.empty() ? "" : "scene " + scope.scene_name + ": ", layer,
                     reading.foreign ? "line" : "id", +row.id, +row.x, +row.y);
}

}  // namespace strew::verify
