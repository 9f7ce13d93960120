#include "src/read/scene/species_reader.hpp"

#include <fmt/format.h>

#include "src/keys/read.hpp"
#include "src/read/common/amounts.hpp"
#include "src/read/scene/asset_sets.hpp"
#include "src/read/scene/field_gaps.hpp"
#include "src/read/scene/ground_reader.hpp"

namespace strew::scene {
namespace {

using model::kNoField;
using model::Measure;
using model::Species;

std::optional<Measure> mode_of(const Value& value) {
  if (!value.option("mode")) return std::nullopt;
  return keys::says(value, "mode", def::Measure::kCenter) ? Measure::kCenter : Measure::kFootprint;
}

/// A distance, or {distance, mode}.
model::Distance read_measured(const Value& value, Measure default_measure) {
  if (!value.is_map()) return {keys::read(value, keys::kDistance), default_measure};
  keys::check_keys<def::Distance>(value);
  if (!value.find("distance")) value.fail("needs a `distance`");
  model::Distance distance;
  keys::read_keys<def::Distance>(value, distance);
  distance.measure = mode_of(value).value_or(default_measure);
  return distance;
}

/// The weight in an entry of `assets`, if it has one.
std::optional<Value> weight_of(const Value& entry) { return entry.is_map() ? entry.find("weight") : entry; }

void read_yaw(const Value& yaw, Species& species) {
  species.yaw_step = 0;
  if (!yaw.is_map()) {
    species.yaw = keys::read(yaw, keys::Range<keys::Number>{keys::kDegrees});
    return;
  }
  keys::check_keys<def::SteppedYaw>(yaw);
  const std::optional<double> step = keys::read_if_given(yaw, "step", keys::kYawStep);
  if (!step) yaw.fail("needs a `step`");
  species.yaw_step = *step;
  species.yaw = keys::read_if_given(yaw, "range", keys::Interval<keys::Number>{keys::kDegrees}).value_or(Species().yaw);
  // A full turn ends before its first step comes round again, which would be twice as likely as the others.
  if (species.yaw.max - species.yaw.min >= 360)
    species.yaw.max = species.yaw.min + std::min((std::ceil(360 / *step - 1e-9) - 0.5) * *step, 360.0);
}

bool has_own_rules(const Species& one) { return one.weight_by != kNoField || one.mask != kNoField || one.has_limits(); }

/// True if a layer can hold all of the species in its own members.
bool is_plain(const Species& one) {
  return !has_own_rules(one) && one.context.radius == 0 && one.spacing_by == kNoField && one.scale_by == kNoField &&
         one.lean.max == 0 && one.sink.max == 0;
}

auto settings_of(const Species& one) {
  return std::tie(one.spacing, one.scale.min, one.scale.max, one.yaw.min, one.yaw.max, one.yaw_step, one.align,
                  one.embed);
}

class SpeciesReader {
 public:
  SpeciesReader(Value item, std::size_t index, const RegionReader& regions, FieldReader& fields, const Reading& reading,
                model::Layer& layer)
      : item_(std::move(item)),
        index_(index),
        regions_(&regions),
        fields_(&fields),
        reading_(&reading),
        layer_(&layer) {}

  void read() {
    const Species common = read_common();
    const std::optional<Value> assets = item_.find("assets");
    std::map<std::string, Value> entries;
    if (assets && assets->is_map()) {
      for (const Value& entry : assets->entries()) entries.emplace(entry.key(), entry);
      agree_on_measure(*assets);
    }
    std::vector<model::Weight> kept;
    std::vector<Species> all;
    std::map<std::string, std::pair<double, Species>> sets;
    for (model::Weight used : layer_->assets) {
      Species own = common;
      const model::Asset& asset = reading_->scene->assets[used.asset];
      if (const auto entry = entries.find(asset.name); entry != entries.end()) {
        read_entry(entry->second, used, own);
      } else if (const auto set = entries.find(asset.set); set != entries.end()) {
        if (!sets.contains(asset.set)) sets.emplace(asset.set, read_entry_of_set(set->second, common));
        std::tie(used.weight, own) = sets.at(asset.set);
      }
      if (used.weight == 0 && layer_->points().empty() &&
          std::ranges::count(layer_->guests(), static_cast<std::int32_t>(used.asset), &model::Guest::asset) == 0)
        continue;
      kept.push_back(used);
      all.push_back(std::move(own));
    }
    if (assets && std::ranges::none_of(kept, [](const model::Weight& used) { return used.weight > 0; }))
      assets->fail("needs a weight above 0");
    if (assets && all.size() > model::kMaxSpecies && std::ranges::any_of(all, has_own_rules)) {
      assets->fail(fmt::format(
          "has more than the limit of {} assets, for a layer in which one has a field as its weight, a mask or limits",
          model::kMaxSpecies));
    }
    if (all.empty()) all.push_back(common);
    layer_->assets = std::move(kept);
    give_to_layer(common, std::move(all));
    // A bare point has no species among the guests' own assets.
    if (!assets && !layer_->assets.empty() && !layer_->species.empty() &&
        std::ranges::count(layer_->guests(), -1, &model::Guest::asset) > 0) {
      throw InputError(layer_->where,
                       "layer '" + layer_->name + "' needs `assets`, for the guests whose list gives them none");
    }
  }

 private:
  /// The layer's own settings.
  Species read_common() {
    const model::GroundConstraints& ground = layer_->ground_constraints;
    Species common{.yaw = layer_->yaw, .align = ground.align, .embed = ground.embed};
    common.lean = keys::read_if_given(item_, "lean", keys::kLean).value_or(common.lean);
    common.sink = keys::read_if_given(item_, "sink", keys::Range<keys::Number>{keys::kDistance}).value_or(common.sink);
    read_settings(item_, common);
    if (const std::optional<Value> spacing = item_.find("spacing"))
      layer_->spacing.measure = mode_of(*spacing).value_or(Measure::kCenter);
    layer_->keep_away = read_relations(item_.find("keep_away"));
    layer_->within = read_relations(item_.find("within"));
    return common;
  }

  /// All spacings of a layer are measured in one way.
  void agree_on_measure(const Value& assets) {
    const bool is_stated = item_.find("spacing").has_value();
    bool is_settled = is_stated;
    for (const Value& entry : assets.entries()) {
      const std::optional<Value> spacing = layer_->pinned ? std::nullopt : entry.option("spacing");
      if (!spacing) continue;
      const Measure own = mode_of(*spacing).value_or(is_stated ? layer_->spacing.measure : Measure::kCenter);
      if (is_settled && own != layer_->spacing.measure)
        spacing->fail("has another `mode` than the rest of its layer; a layer measures all its spacings in one way");
      layer_->spacing.measure = own;
      is_settled = true;
    }
  }

  void read_entry(const Value& entry, model::Weight& used, Species& own) {
    if (const std::optional<Value> weight = weight_of(entry)) {
      const FieldOrNumber share = fields_->read(*weight, index_, keys::kWeight);
      used.weight = share.number;
      own.weight_by = share.field;
      // A count is shared out before anything is placed, by the weights over the whole zone.
      if (share.field != kNoField && (item_.find("count") || item_.find("total")))
        fields_->upper_bound(share.field, *weight, keys::kWeight.max);
    }
    if (!entry.is_map()) return;
    const Value map = layer_->pinned ? entry.without(rule_keys()) : entry;
    keys::read_keys<def::Species>(map, own);
    read_settings(map, own);
    if (const std::optional<Value> mask = map.find("mask")) own.mask = fields_->read_mask(*mask, index_);
    if (const std::optional<Value> context = map.find("context")) own.context = read_context(*context, *reading_);
    if (layer_->pinned) own.context.require = own.context.avoid = 0;
    own.keep_away = read_relations(map.find("keep_away"));
    own.within = read_relations(map.find("within"));
  }

  /// The weight and the species of each asset of a set.
  std::pair<double, Species> read_entry_of_set(const Value& entry, Species own) {
    model::Weight whole;
    read_entry(entry, whole, own);
    const std::size_t members = assets_named(*reading_->scene, entry.key(), entry.where_key()).size();
    return {whole.weight / static_cast<double>(members), std::move(own)};
  }

  void read_settings(const Value& map, Species& species) {
    if (const std::optional<Value> spacing = map.find("spacing")) read_spacing(*spacing, species);
    if (const std::optional<Value> scale = map.find("scale")) read_scale(*scale, species);
    if (const std::optional<Value> yaw = map.find("yaw")) read_yaw(*yaw, species);
  }

  void read_spacing(const Value& spacing, Species& species) {
    if (spacing.is_list()) spacing.fail("must be a finite number, a field's name or {distance, mode}, not a list");
    if (is_spacing_map(spacing)) keys::check_keys<def::VaryingSpacing>(spacing);
    const std::optional<Value> distance = is_spacing_map(spacing) ? spacing.find("distance") : spacing;
    if (!distance) spacing.fail("needs a `distance`");
    const FieldOrNumber own = fields_->read(*distance, index_, keys::kDistance);
    species.spacing = own.number;
    species.spacing_by = own.field;
    if (own.field == kNoField) return;
    fields_->upper_bound(own.field, *distance, keys::kDistance.max);
    if (layer_->saturates()) check_above_zero(own.field, *distance);
  }

  void check_above_zero(model::FieldId spacing, const Value& about) {
    if (model::bounds_of(reading_->scene->fields, spacing).min > 0) return;
    const auto min_with_values = [&] {
      return model::bounds_of(reading_->scene->fields, spacing, model::Gaps::kLeftOut).min;
    };
    if (min_with_values() <= 0 && fields_->exact_bounds(spacing, about).min > 0) return;
    const std::string start = "the `spacing` of layer '" + layer_->name + "' reaches 0";
    if (min_with_values() <= 0)
      throw InputError(about.where(), start + ", where a `fill` would never end; give it a `ramp` that stays above 0");
    if (const std::optional<model::Point> gap = find_gap(spacing, *layer_, *reading_)) {
      throw InputError(about.where(),
                       fmt::format("{} where its field has no value, as at ({:.8g}, {:.8g}), and a `fill` would "
                                   "never end there; give the field a `default` above 0",
                                   start, gap->x, gap->y));
    }
  }

  void read_scale(const Value& scale, Species& species) {
    constexpr keys::Range<keys::Number> kFactors{keys::kScale};
    species.scale_by = kNoField;
    if (!scale.is_map()) {
      species.scale = keys::read(scale, kFactors);
      return;
    }
    keys::check_keys<def::VaryingScale>(scale);
    species.scale = keys::read_if_given(scale, "range", kFactors).value_or(Species().scale);
    const std::optional<Value> by = scale.find("by");
    if (!by) return;
    const keys::Number limits{keys::kScale.min / species.scale.min, keys::kScale.max / species.scale.max};
    const FieldOrNumber factor = fields_->read(*by, index_, limits);
    species.scale = {species.scale.min * factor.number, species.scale.max * factor.number};
    species.scale_by = factor.field;
    if (factor.field != kNoField && fields_->upper_bound(factor.field, *by, limits.max) < limits.min)
      by->fail("is never above 0, so nothing could stand anywhere");
  }

  std::vector<model::Relation> read_relations(const std::optional<Value>& map) const {
    std::vector<model::Relation> relations;
    if (!map) return relations;
    for (const Value& entry : map->entries()) {
      relations.push_back(regions_->look_up(entry.key(), entry.where_key(), index_));
      relations.back().by = read_measured(entry, layer_->spacing.measure);
    }
    return relations;
  }

  void give_to_layer(const Species& common, std::vector<Species> all) {
    const bool are_alike = std::ranges::all_of(
        all, [&](const Species& one) { return is_plain(one) && settings_of(one) == settings_of(all[0]); });
    const Species& own = are_alike ? all[0] : common;
    layer_->spacing.distance = own.spacing;
    layer_->scale = own.scale;
    layer_->yaw = own.yaw;
    layer_->yaw_step = own.yaw_step;
    layer_->ground_constraints.align = own.align;
    layer_->ground_constraints.embed = own.embed;
    if (!are_alike) layer_->species = std::move(all);
    model::settle_species(reading_->scene->fields, *layer_);
  }

  Value item_;
  std::size_t index_;
  const RegionReader* regions_;
  FieldReader* fields_;
  const Reading* reading_;
  model::Layer* layer_;
};

}  // namespace

/// A name that is listed twice has twice the weight.
std::vector<model::Weight> read_mix(const Value& value, const Reading& reading) {
  const model::Scene& scene = *reading.scene;
  std::vector<model::Weight> mix;
  std::map<std::size_t, std::size_t> places;
  // A set's weight in a map is shared among its assets. In a list it stands for each of them.
  const auto add = [&](const std::string& name, const Location& where, double weight) {
    const std::vector<std::size_t> named = assets_named(scene, name, where);
    for (const std::size_t asset : weight > 0 ? named : std::vector<std::size_t>()) {
      const auto [place, is_new] = places.try_emplace(asset, mix.size());
      if (is_new) mix.push_back({asset, 0});
      mix[place->second].weight += value.is_map() ? weight / static_cast<double>(named.size()) : weight;
    }
  };
  if (value.is_map()) {
    for (const Value& entry : value.entries()) {
      if (entry.is_map()) keys::check_keys<def::Species>(entry);
      const std::optional<Value> weight = weight_of(entry);
      const bool is_number = weight && weight->is_scalar() && parse_amount(weight->text(), reading);
      add(entry.key(), entry.where_key(), is_number ? read_amount(*weight, keys::kWeight, reading) : 1);
    }
    if (mix.empty() && !value.entries().empty()) value.fail("needs a weight above 0");
  } else if (!value.is_null()) {
    for (const Value& item : value.one_or_more()) add(item.text(), item.where(), 1);
  }
  if (mix.empty()) value.fail("is empty; name some, or leave the key out for bare points");
  // JSON writers may sort a map's keys, and that must not change the result.
  if (value.is_map())
    std::ranges::sort(mix, {}, [&](const model::Weight& used) { return scene.assets[used.asset].name; });
  return mix;
}

bool is_spacing_map(const Value& spacing) {
  static const std::vector<keys::Key> of_fields = keys::keys_of<def::Field>();
  return spacing.is_map() && std::ranges::none_of(spacing.entries(), [](const Value& entry) {
           return entry.key() != "distance" && std::ranges::count(of_fields, entry.key(), &keys::Key::name) > 0;
         });
}

const std::vector<std::string>& rule_keys() {
  static const std::vector<std::string> all{"zone",      "exclude",  "contain", "margin",  "spacing",  "collision",
                                            "keep_away", "within",   "relax",   "max_gap", "max_sink", "slope",
                                            "altitude",  "headroom", "mask",    "reach"};
  return all;
}

void read_species(const Value& item, std::size_t index, const RegionReader& regions, FieldReader& fields,
                  const Reading& reading, model::Scene& scene) {
  SpeciesReader(item, index, regions, fields, reading, scene.layers[index]).read();
}

}  // namespace strew::scene
