#include "src/read/scene/layer_reader.hpp"

#include "kernels/geometry/position.hpp"
#include "src/files/words.hpp"
#include "src/keys/read.hpp"
#include "src/read/rasters/raster_reader.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/read/scene/request_reader.hpp"

namespace strew::scene {
namespace {

using model::Measure;

/// A distance, or {distance, mode}.
model::Distance read_measured(const Value& value, Measure default_measure) {
  if (!value.is_map()) return {keys::read(value, keys::kDistance), default_measure};
  keys::check_keys<def::Distance>(value);
  if (!value.find("distance")) value.fail("needs a `distance`");
  model::Distance distance{.measure = default_measure};
  keys::read_keys<def::Distance>(value, distance);
  if (value.find("mode"))
    distance.measure = keys::says(value, "mode", def::Measure::kCenter) ? Measure::kCenter : Measure::kFootprint;
  return distance;
}

/// A name, a list or {name: weight}. A name listed twice has twice the weight.
std::vector<model::Weight> read_mix(const Value& value, const std::vector<model::Asset>& assets) {
  const std::vector<std::string> names = files::names_of(assets);
  std::vector<model::Weight> mix;
  const auto add = [&](const std::string& name, const Location& where, double weight) {
    const auto asset = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (asset == names.size()) throw InputError(where, files::describe_unknown("asset", name, names));
    const auto listed = std::ranges::find(mix, asset, &model::Weight::asset);
    if (listed != mix.end()) {
      listed->weight += weight;
    } else if (weight > 0) {
      mix.push_back({asset, weight});
    }
  };
  if (value.is_map()) {
    for (const Value& entry : value.entries()) add(entry.key(), entry.where_key(), keys::read(entry, keys::kWeight));
    if (mix.empty() && !value.entries().empty()) value.fail("needs a weight above 0");
  } else if (!value.is_null()) {
    for (const Value& item : value.one_or_more()) add(item.text(), item.where(), 1);
  }
  if (mix.empty()) value.fail("is empty; name some, or leave the key out for bare points");
  // JSON writers may sort a map's keys, and that must not change the result.
  if (value.is_map()) std::ranges::sort(mix, {}, [&](const model::Weight& used) { return names[used.asset]; });
  return mix;
}

/// Children with no zone keep to their parent's, and with no floors of their own either, to its level.
void inherit_ground(const model::Scene& scene, bool names_floors, model::Layer& layer) {
  const model::Layer& parent = scene.layers[layer.parents()[0]];
  if (auto* around = std::get_if<model::AroundRequest>(&layer.request)) {
    layer.areas = parent.areas;
    around->inherits_zone = true;
  }
  if (names_floors) return;
  model::Floors& floors = layer.ground_constraints.floors;
  if (layer.parents().size() == 1 && parent.point_floors().empty()) floors = parent.ground_constraints.floors;
  floors.pick = model::LevelPick::kParents;
  floors.numbers.clear();
}

void read_zone(const Value& item, RegionReader& regions, const Reading& reading, model::Layer& layer) {
  const std::optional<Value> zone = item.find("zone");
  const std::optional<Value> per_zone = item.find("per_zone");
  const bool draws_from_zone = layer.draws_from_zone();
  const bool separate = per_zone && per_zone->boolean();
  if (separate && (!draws_from_zone || layer.in_cells() || layer.has_optional_sites()))
    per_zone->fail("goes with `count` only");
  if (zone && zone->one_or_more().empty()) zone->fail("lists no region");
  const std::optional<model::Region> ground =
      draws_from_zone ? plan_of_floors(layer.ground_constraints.floors, false, reading) : std::nullopt;
  const std::optional<model::Region> groups =
      layer.scatters_over_zone() ? plan_of_floors(layer.ground_constraints.floors, true, reading) : ground;
  const auto add = [&](const model::Region& region, const std::optional<model::Region>& limit, const Value& about) {
    layer.areas.push_back(regions.area_of(region, limit, about));
    if (groups != ground) layer.sources.push_back(regions.area_of(region, groups, about));
  };
  if (zone) {
    for (const Value& part : separate ? zone->one_or_more() : std::vector{*zone}) add(regions.read(part), ground, part);
  } else if (ground) {
    add(*ground, std::nullopt, item);
  } else if (draws_from_zone) {
    throw InputError(layer.where, "layer '" + layer.name + "' needs a `zone`: the ground is unbounded");
  }
}

void read_ground(const Value& item, RegionReader& regions, const Reading& reading, std::vector<model::Field>& fields,
                 model::Layer& layer) {
  const bool names_floors = read_floors(item, reading, layer);
  if (names_floors && layer.stands_on_parents())
    throw InputError(layer.where,
                     "layer '" + layer.name + "' stands on top of another, so it takes no `surface` or `level`");
  read_zone(item, regions, reading, layer);
  if (layer.has_parents() && (!item.find("zone") || !layer.ring())) inherit_ground(*reading.scene, names_floors, layer);
  model::Bounds extent;
  extent.add(item.find("mask")
                 ? plan_of_floors(layer.ground_constraints.floors, false, reading).value_or(model::Region())
                 : model::Region());
  read_ground_constraints(item, reading, layer.ground_constraints);
  if (const std::optional<Value> mask = item.find("mask")) {
    layer.ground_constraints.mask = static_cast<model::FieldId>(fields.size());
    fields.push_back(
        {.source = model::FieldSource::kRaster, .raster = read_mask(*mask, extent, reading), .values = {0, 1}});
  }
  if (const std::optional<Value> exclude = item.find("exclude")) layer.exclude = regions.read(*exclude);
  layer.contain_pivot = keys::says(item, "contain", def::Contain::kPivot);
}

std::vector<model::Relation> read_relations(const std::optional<Value>& map, std::size_t index,
                                            const RegionReader& regions, Measure default_measure) {
  std::vector<model::Relation> relations;
  if (!map) return relations;
  for (const Value& entry : map->entries()) {
    relations.push_back(regions.look_up(entry.key(), entry.where_key(), index));
    relations.back().by = read_measured(entry, default_measure);
  }
  return relations;
}

void check_relax_and_scale(const Value& item, const model::Scene& scene, const model::Layer& layer) {
  if (const std::optional<Value> relax = item.find("relax"); relax && layer.relax > 0 && layer.saturates())
    relax->fail("does not go with `fill`, which refuses nothing");
  const std::optional<Value> scale = item.find("scale");
  for (const model::Weight& used : layer.assets) {
    if (scale && scene.assets[used.asset].reach() * layer.scale.max > rules::kLargestCoordinate)
      scale->fail("makes an asset larger than the world");
  }
}

void check_fill_has_an_end(const model::Scene& scene, const model::Layer& layer) {
  const bool all_take_room =
      layer.collides && !layer.assets.empty() && std::ranges::none_of(layer.assets, [&](const model::Weight& used) {
        return scene.assets[used.asset].form == model::Form::kPoint;
      });
  if (!layer.saturates() || layer.spacing.distance > 0 || all_take_room) return;
  throw InputError(layer.where, "`fill` in layer '" + layer.name +
                                    "' needs a `spacing`, or a footprint on every asset and collision");
}

}  // namespace

Value layer_name(const Value& item) {
  keys::check_keys<def::Layer>(item);
  const std::optional<Value> name = item.find("name");
  if (!name) throw InputError(item.where(), "a layer needs a `name`");
  return *name;
}

void read_layer(const Value& item, std::size_t index, RegionReader& regions, const Reading& reading,
                model::Scene& scene) {
  model::Layer& layer = scene.layers[index];
  layer.where = item.where();
  if (const std::optional<Value> assets = item.find("assets")) layer.assets = read_mix(*assets, scene.assets);
  read_request(item, index, reading, layer);
  keys::read_keys<def::Layer>(item, layer, layer.ground_constraints);
  check_relax_and_scale(item, scene, layer);
  if (const std::optional<Value> spacing = item.find("spacing"))
    layer.spacing = read_measured(*spacing, Measure::kCenter);
  layer.collides = !keys::says(item, "collision", def::Collision::kDisabled);
  layer.keep_away = read_relations(item.find("keep_away"), index, regions, layer.spacing.measure);
  layer.within = read_relations(item.find("within"), index, regions, layer.spacing.measure);
  read_ground(item, regions, reading, scene.fields, layer);
  check_fill_has_an_end(scene, layer);
}

}  // namespace strew::scene
