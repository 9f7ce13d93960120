#include "host/compile/species.hpp"

#include <numbers>

#include "host/base/digest.hpp"
#include "host/compile/ground_constraints.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/slots.hpp"

namespace strew::compile {
namespace {

static_assert(model::kMaxSpecies == rules::kMaxSpecies);

/// Where a `fill` keeps its objects up to this many times as far apart as at its closest, plain cells do as well.
constexpr double kSpacingsOfPlainCells = 1.5;

std::uint16_t footprint_at(const model::Layer& layer, std::size_t i) {
  return static_cast<std::uint16_t>(layer.assets.empty() ? 0 : layer.assets[i].asset + 1);
}

rules::Species compile_species(const model::Scene& scene, const model::Layer& layer, std::size_t i, Arena& arena,
                               FieldCompiler& fields) {
  const model::Species& asked = layer.species[i];
  const model::Range<float> scales = scales_within(asked.scale);
  rules::Species species{
      .footprint = footprint_at(layer, i),
      .weight = layer.assets.empty() ? 1 : layer.assets[i].weight,
      .weight_by = fields.add(asked.weight_by),
      .mask = fields.add_mask(std::array{MaskTerm{asked.mask}}),
      .has_limits = asked.has_limits(),
      .limits = limits_of(asked.slope, asked.altitude),
      .context = {asked.context.radius, asked.context.elevation, asked.context.require, asked.context.avoid},
      .spacing = asked.spacing,
      .spacing_by = fields.add(asked.spacing_by),
      .min_scale = scales.min,
      .max_scale = scales.max,
      .scale_by = fields.add(asked.scale_by),
      .yaw = yaws_within(asked.yaw, asked.yaw_step),
      .align = asked.align,
      .embed = asked.embed,
      .lean = {asked.lean.min / 360, asked.lean.max / 360},
      .sink = {asked.sink.min, asked.sink.max}};
  species.first_target = fields.targets();
  for (const auto& [rule, earlier] : compile_relations(arena, scene, layer, asked.within, asked.keep_away))
    fields.add_target(rule, earlier);
  species.end_target = fields.targets();
  return species;
}

rules::Mix compile_mix(const model::Scene& scene, const model::Layer& layer, Arena& arena, FieldCompiler& fields) {
  if (layer.species.empty()) return {};
  std::vector<rules::Species> species;
  std::vector<std::uint16_t> by_footprint;
  for (std::size_t i = 0; i < layer.species.size(); ++i) {
    const std::size_t footprint = species.emplace_back(compile_species(scene, layer, i, arena, fields)).footprint;
    by_footprint.resize(std::max(by_footprint.size(), footprint + 1));
    by_footprint[footprint] = static_cast<std::uint16_t>(i);
  }
  return {arena.keep(std::move(species)), arena.keep(std::move(by_footprint)), chooses_by_place(layer)};
}

/// Within what distance two objects surely conflict, by their spacing and by their size, before the fields.
struct Room {
  double spacing = model::kUnlimited;
  double diameter = model::kUnlimited;
};

/// The least room of the species that share each pair of fields, for their spacing and for their scale.
std::map<std::pair<model::FieldId, model::FieldId>, Room> rooms_of(const model::Layer& layer,
                                                                   const rules::Layer& compiled) {
  std::map<std::pair<model::FieldId, model::FieldId>, Room> rooms;
  for (std::size_t i = 0; i < layer.species.size(); ++i) {
    const model::Species& one = layer.species[i];
    const auto inner = static_cast<double>(compiled.footprints.list[footprint_at(layer, i)].inner);
    Room& room = rooms[{one.spacing_by, one.scale_by}];
    room = {
        std::min(room.spacing, one.spacing),
        std::min(room.diameter, compiled.pair_constraint.footprints ? 2 * std::max(inner, 0.0) * one.scale.min : 0)};
  }
  return rooms;
}

/// The share of a `fill`'s finest slots that each place needs, if that varies enough to repay ranked cells.
std::optional<rules::Mask> share_of_fill_slots(const model::Scene& scene, const model::Layer& layer,
                                               const rules::Layer& compiled, FieldCompiler& fields) {
  using OpKind = rules::FieldOp::Kind;
  const auto rooms = rooms_of(layer, compiled);
  const double closest = fill_cell(scene, layer, compiled) * std::numbers::sqrt2;
  const OpKind joined = compiled.pair_constraint.edge_gap > 0 ? OpKind::kSum : OpKind::kMax;
  const auto is_often_wider = [&](const auto& entry) {
    const auto& [by, room] = entry;
    return rules::combined(joined, room.spacing * model::bounds_of(scene.fields, by.first).max,
                           room.diameter * model::bounds_of(scene.fields, by.second).max) >
           kSpacingsOfPlainCells * closest;
  };
  if (rooms.empty() || !std::ranges::all_of(rooms, is_often_wider)) return std::nullopt;
  const rules::Field begun = fields.begin();
  for (const auto& [by, room] : rooms) {
    fields.push(by.first);
    fields.append({.kind = OpKind::kTimes, .a = room.spacing});
    if (room.diameter > 0) {
      fields.push(by.second);
      fields.append({.kind = OpKind::kTimes, .a = room.diameter});
      fields.append({joined});
    }
    if (by != rooms.begin()->first) fields.append({OpKind::kMin});
  }
  fields.append({.kind = OpKind::kInverseSquare, .a = closest});
  return fields.mask_of(fields.end(begun));
}

void compile_masks(const model::Scene& scene, const model::Layer& layer, FieldCompiler& fields,
                   rules::Layer& compiled) {
  const model::FieldId by = layer.density_field();
  rules::Mask mask = fields.add_mask(std::array{MaskTerm{layer.ground_constraints.mask},
                                                by != model::kNoField ? MaskTerm{by, layer.density()} : MaskTerm()});
  // Slots that draw until the mask admits them follow only its shape.
  if (!layer.in_cells() && !layer.has_sites() && layer.density() == 0 && !layer.saturates() && mask.gain > 0)
    mask.gain = 1;
  if (!layer.saturates()) {
    compiled.ground_constraints.mask = mask;
    return;
  }
  compiled.thinning = mask;
  compiled.thins = !mask.empty() || std::ranges::any_of(compiled.mix.species,
                                                        [](const rules::Species& one) { return !one.mask.empty(); });
  if (!layer.in_cells()) return;
  if (const std::optional<rules::Mask> share = share_of_fill_slots(scene, layer, compiled, fields)) {
    compiled.ground_constraints.mask = *share;
    compiled.slots.request = rules::Request::kDensity;
  }
}

}  // namespace

bool chooses_by_place(const model::Layer& layer) {
  return std::ranges::any_of(
      layer.species, [](const model::Species& one) { return one.weight_by != model::kNoField || one.has_limits(); });
}

bool weighs_species_by_masks(const model::Layer& layer) {
  return layer.scatters_over_zone() && layer.areas.size() == 1 && !layer.is_packed() &&
         std::ranges::any_of(layer.species, [](const model::Species& one) { return one.mask != model::kNoField; });
}

bool draws_read_earlier_layers(const model::Scene& scene, const model::Layer& layer) {
  const auto names_layers = [](const auto& rules) {
    const auto is_layer = [](const model::Relation& relation) { return relation.target == model::Target::kLayer; };
    return std::ranges::any_of(rules.within, is_layer) || std::ranges::any_of(rules.keep_away, is_layer);
  };
  const bool may_have_strata =
      layer.scatters_over_zone() && (layer.ground_constraints.mask != model::kNoField || !layer.species.empty());
  bool reads = std::ranges::any_of(layer.species, names_layers) || (may_have_strata && names_layers(layer));
  std::vector<model::FieldId> ids = layer.placing_fields();
  for (const model::Attribute& attribute : layer.attributes) ids.push_back(attribute.field);
  for (const model::FieldId id : ids) {
    model::for_each_source(scene.fields, id, [&](const model::Field& field) {
      reads = reads || (field.source == model::FieldSource::kDistance && field.target == model::Target::kLayer);
    });
  }
  return reads;
}

void compile_fields(const model::Scene& scene, const model::Layer& layer, LayerBasis& basis) {
  rules::Layer& compiled = basis.rules;
  FieldCompiler fields(scene, basis.arena);
  compiled.mix = compile_mix(scene, layer, basis.arena, fields);
  compile_masks(scene, layer, fields, compiled);
  std::vector<rules::Attribute> attributes;
  attributes.reserve(layer.attributes.size());
  for (const model::Attribute& asked : layer.attributes)
    attributes.push_back({fields.add(asked.field), {asked.range.min, asked.range.max}, hash_of(asked.name, 0)});
  if (!attributes.empty()) compiled.attributes = basis.arena.keep(std::move(attributes));
  compiled.fields = fields.finish();
  basis.field_links = fields.links();
  rules::GroundConstraints& ground = compiled.ground_constraints;
  ground.matters = ground.matters || !ground.mask.empty() || !compiled.mix.empty();
}

}  // namespace strew::compile
