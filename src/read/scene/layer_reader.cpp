#include "src/read/scene/layer_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/solids.hpp"
#include "host/model/tracks.hpp"
#include "src/keys/attribute_names.hpp"
#include "src/keys/read.hpp"
#include "src/read/common/amounts.hpp"
#include "src/read/scene/body_reader.hpp"
#include "src/read/scene/ground_reader.hpp"
#include "src/read/scene/reach_reader.hpp"
#include "src/read/scene/request_reader.hpp"
#include "src/read/scene/species_reader.hpp"
#include "src/read/scene/variety_reader.hpp"
#include "src/read/scene/zone_reader.hpp"

namespace strew::scene {
namespace {

/// True if the layer's zones are narrower than each of its objects, and so only say where their pivots are.
bool zones_pin_pivots(const model::Scene& scene, const model::Layer& layer) {
  double widest = 0;
  for (const std::size_t area : layer.areas) {
    model::Bounds bounds;
    bounds.add(scene.areas[area].outline);
    widest = std::max(widest, bounds.empty() ? 0 : bounds.longest_side());
  }
  return layer.contain_pivot && !layer.assets.empty() &&
         std::ranges::all_of(layer.assets, [&](const model::Weight& used) {
           model::Bounds plan;
           plan.add(model::polygon_about(scene.assets[used.asset]));
           return std::min(plan.high.x - plan.low.x, plan.high.y - plan.low.y) * layer.scale.min > widest;
         });
}

/// Children with no zone keep to their parent's, and with no floors of their own either, to its level.
void inherit_ground(const model::Scene& scene, bool names_floors, model::Layer& layer) {
  const model::Layer& parent = scene.layers[layer.parents()[0]];
  if (auto* around = std::get_if<model::AroundRequest>(&layer.request)) {
    around->inherits_zone = !zones_pin_pivots(scene, parent);
    layer.areas = around->inherits_zone ? parent.areas : std::vector<std::size_t>();
  }
  if (names_floors) return;
  model::Floors& floors = layer.ground_constraints.floors;
  if (layer.parents().size() == 1 && parent.point_floors().empty()) floors = parent.ground_constraints.floors;
  floors.pick = model::LevelPick::kParents;
  floors.numbers.clear();
}

void read_ground(const Value& item, RegionReader& regions, const Reading& reading, model::Layer& layer) {
  const bool names_floors = read_floors(item, reading, layer);
  if (names_floors && layer.stands_on_parents()) check_level_of_child(item, *reading.scene, layer);
  read_faces(item, names_floors, *reading.scene, layer);
  read_zone(item, regions, reading, layer);
  if (layer.has_parents() && (!item.find("zone") || !layer.ring())) inherit_ground(*reading.scene, names_floors, layer);
  read_ground_constraints(item, reading, layer.ground_constraints);
  if (layer.pinned) layer.ground_constraints.context.require = layer.ground_constraints.context.avoid = 0;
  if (const std::optional<Value> exclude = item.find("exclude")) layer.exclude = regions.read(*exclude);
  layer.contain_pivot =
      item.find("contain") ? keys::says(item, "contain", def::Contain::kPivot) : item.find("on_faces").has_value();
}

/// A pinned layer's item without the rules that it does not keep, of which it warns.
Value without_rules(const Value& item, const Reading& reading) {
  const Value pinned = item.find("pinned").value_or(item);
  if (!item.find("at")) pinned.fail("goes with `at` only");
  std::vector<Value> maps{item};
  if (const std::optional<Value> assets = item.find("assets"); assets && assets->is_map())
    std::ranges::copy_if(assets->entries(), std::back_inserter(maps), &Value::is_map);
  std::set<std::string> ignored;
  for (const Value& map : maps) {
    for (const Value& entry : map.entries()) {
      const bool is_filter = entry.key() == "context" && (entry.option("require") || entry.option("avoid"));
      if (is_filter || std::ranges::count(rule_keys(), entry.key()) > 0) ignored.insert("`" + entry.key() + "`");
    }
  }
  if (!ignored.empty()) {
    reading.provenance->warn(pinned.where(), fmt::format("layer '{}' is pinned, so these rules do not apply to it: {}",
                                                         layer_name(item).text(), fmt::join(ignored, ", ")));
  }
  return item.without(rule_keys());
}

bool is_two_numbers(const Value& value, const Reading& reading) {
  const std::vector<Value> items = value.one_or_more();
  return items.size() == 2 && std::ranges::all_of(items, [&](const Value& item) {
           return item.is_scalar() && parse_amount(item.text(), reading);
         });
}

model::DensityRequest read_density(const Value& density, std::size_t index, FieldReader& fields,
                                   const Reading& reading) {
  const FieldOrNumber own = fields.read(density, index, keys::kDistance);
  if (is_two_numbers(density, reading))
    reading.provenance->warn(density.where(),
                             fmt::format("a list is a product and not a range, so `density` is {:g}", own.number));
  if (own.field == model::kNoField) return {own.number};
  const double max = fields.upper_bound(own.field, density, keys::kDistance.max);
  if (max > 0) return {max, own.field};
  reading.provenance->warn(density.where(), "`density` is nowhere above 0, so the layer asks for nothing");
  return {};
}

std::vector<model::Attribute> read_attributes(const Value& map, std::size_t index, keys::AttributeNames& names,
                                              FieldReader& fields, const Reading& reading) {
  std::vector<model::Attribute> attributes;
  for (const Value& entry : map.entries()) {
    if (const std::optional<std::string> fault = names.add(entry.key()))
      throw InputError(entry.where_key(), fmt::format("the attribute '{:.80}' {}", entry.key(), *fault));
    if (is_two_numbers(entry, reading)) {
      attributes.push_back({entry.key(), keys::read(entry, keys::Interval<keys::Number>{keys::kFieldValue})});
    } else {
      const FieldOrNumber own = fields.read(entry, index, keys::kFieldValue);
      attributes.push_back({entry.key(), {own.number, own.number}, own.field});
    }
  }
  return attributes;
}

void check_relax_and_scale(const Value& item, const model::Scene& scene, const model::Layer& layer) {
  if (const std::optional<Value> relax = item.find("relax"); relax && layer.relax > 0 && layer.saturates())
    relax->fail("does not go with `fill`, which refuses nothing");
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const model::Species own = layer.species_at(i);
    const double scale = own.scale.max * model::bounds_of(scene.fields, own.scale_by).max;
    if (scale > 1 && scene.assets[layer.assets[i].asset].reach() * scale > rules::kLargestCoordinate)
      item.find("scale").value_or(item.find("assets").value_or(item)).fail("makes an asset larger than the world");
  }
}

void check_fill_has_an_end(const model::Scene& scene, const model::Layer& layer) {
  for (std::size_t i = 0; layer.saturates() && i < std::max<std::size_t>(layer.assets.size(), 1); ++i) {
    const model::Species own = layer.species_at(i);
    if (own.spacing > 0) continue;
    const std::string start = "`fill` in layer '" + layer.name + "' needs a `spacing`, or ";
    if (!layer.collides || layer.assets.empty() || scene.assets[layer.assets[i].asset].form == model::Form::kPoint)
      throw InputError(layer.where, start + "a footprint on every asset and collision");
    if (model::bounds_of(scene.fields, own.scale_by, model::Gaps::kLeftOut).min <= 0)
      throw InputError(layer.where, start + "a `scale` that stays above 0");
  }
}

void read_layer(const Value& given, std::size_t index, RegionReader& regions, FieldReader& fields,
                const Reading& reading, model::Scene& scene) {
  const Value item = keys::is_set(given, "pinned") ? without_rules(given, reading) : given;
  model::Layer& layer = scene.layers[index];
  layer.where = item.where();
  if (const std::optional<Value> assets = item.find("assets")) layer.assets = read_mix(*assets, reading);
  read_request(item, index, regions, reading, layer);
  keys::read_keys<def::Layer>(item, layer, layer.ground_constraints);
  layer.collides = !keys::says(item, "collision", def::Collision::kDisabled);
  read_ground(item, regions, reading, layer);
  read_body_keys(item, reading, layer);
  if (const std::optional<Value> reach = item.find("reach")) {
    if (layer.is_free() || layer.stands_on_parents()) reach->fail("is only for objects that stand on the ground");
    layer.ground_constraints.reach = read_reach(*reach, index, regions, reading);
  }
  if (const std::optional<Value> density = item.find("density")) {
    const model::DensityRequest dense = read_density(*density, index, fields, reading);
    auto* faces = std::get_if<model::FacesRequest>(&layer.request);
    faces != nullptr ? void(faces->dense = dense) : void(layer.request = dense);
  }
  if (const std::optional<Value> mask = item.find("mask"))
    layer.ground_constraints.mask = fields.read_mask(*mask, index);
  read_species(item, index, regions, fields, reading, scene);
  settle_bodies(item, reading, scene, layer);
  check_relax_and_scale(item, scene, layer);
  check_fill_has_an_end(scene, layer);
  model::lay_tracks(scene, layer);
  read_variety(item, index, scene);
  if (const std::optional<Value> reach = item.find("reach")) warn_of_missing_walls(*reach, index, reading);
}

}  // namespace

Value layer_name(const Value& item) {
  keys::check_keys<def::Layer>(item);
  const std::optional<Value> name = item.find("name");
  if (!name) throw InputError(item.where(), "a layer needs a `name`");
  return *name;
}

void read_layers(const std::vector<Value>& items, RegionReader& regions, FieldReader& fields, const Reading& reading,
                 model::Scene& scene) {
  keys::AttributeNames names;
  for (std::size_t i = 0; i < items.size(); ++i) {
    read_layer(items[i], i, regions, fields, reading, scene);
    if (const std::optional<Value> attributes = items[i].find("attributes"))
      scene.layers[i].attributes = read_attributes(*attributes, i, names, fields, reading);
  }
}

}  // namespace strew::scene
