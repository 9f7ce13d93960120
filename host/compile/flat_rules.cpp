#include "host/compile/flat_rules.hpp"

namespace strew::compile {
namespace {

using rules::CellClass;

/// What has been picked so far. A test's rules are picked all together or not at all.
struct FlatChoice {
  std::vector<scenes::FlatStroke> strokes;
  std::vector<scenes::FlatInterior> interiors;
  std::vector<std::uint32_t> proximities;
  std::uint64_t earlier_objects = 0;
  std::uint16_t tests = 0;
};

bool add_region(const rules::Region& region, float distance, std::uint16_t test, rules::Position origin,
                FlatChoice& choice) {
  if (!region.owners.empty() || !region.packed.corners.empty() ||
      choice.strokes.size() + region.strokes.items.size > scenes::FlatRules::kMaxStrokes)
    return false;
  for (const rules::Stroke& stroke : region.strokes.items) {
    const rules::Vec<double> from = stroke.from - rules::to_units<double>(origin);
    const rules::Vec<double> along = stroke.to - stroke.from;
    const double reach =
        1.001 * (stroke.radius + static_cast<double>(distance + region.slack)) + 1e-5 * (length(from) + length(along));
    const bool is_point = length(along) <= 1e-6 * reach;
    choice.strokes.push_back({{rules::convert<float>(from), rules::convert<float>(along),
                               is_point ? 0 : static_cast<float>(1 / dot(along, along)), static_cast<float>(reach)},
                              stroke,
                              distance,
                              region.slack});
  }
  if (test != CellClass::kTestZone && !region.interior.items.empty()) choice.interiors.push_back({region, test, false});
  return true;
}

bool add_proximity(const scenes::LayerRecipe& recipe, std::span<const Capacity> capacities, std::uint32_t index,
                   FlatChoice& choice) {
  const rules::Layer& layer = recipe.layer;
  const rules::Proximity& rule = layer.static_constraints.proximities[index];
  if (rule.from_pivot || rule.reason == rules::Reason::kWithin ||
      (rule.reason == rules::Reason::kKeepAway && layer.relax > 0))
    return false;
  if (recipe.proximity_layers.empty() || recipe.proximity_layers[index] == scenes::kNoLayer)
    return add_region(rule.region, rule.distance, CellClass::proximity_test(index), recipe.origin, choice);
  choice.proximities.push_back(index);
  choice.earlier_objects += capacities[recipe.proximity_layers[index]].objects;
  return !rules::first_draw_decides_existence(layer) && layer.ground.level_gap == rules::kInfinity &&
         choice.earlier_objects + capacities.back().slots <= scenes::kMaxScannedSlots;
}

}  // namespace

scenes::FlatRules flat_rules_of(Arena& arena, const scenes::LayerRecipe& recipe, std::span<const Capacity> capacities) {
  const rules::Layer& layer = recipe.layer;
  const bool hold_their_pivots = std::ranges::all_of(capacities.back().by_asset, [&](const auto& entry) {
    return layer.footprints.list[static_cast<std::uint32_t>(entry.first + 1)].inner > 0;
  });
  if (!layer.planar || layer.ground_constraints.matters || !layer.pair_constraint.footprints || !hold_their_pivots)
    return {};

  FlatChoice choice;
  const auto try_test = [&](std::uint16_t test, auto add) {
    FlatChoice wider = choice;
    wider.tests |= test;
    if (add(wider)) choice = std::move(wider);
  };
  const rules::StaticConstraints& constraints = layer.static_constraints;
  try_test(CellClass::kTestZone, [&](FlatChoice& wider) {
    if (constraints.zones.size != 1 || !constraints.zones[0].round_parts.items.empty() || constraints.pivot_only)
      return false;
    const rules::Region& outline = constraints.zones[0].outline;
    // A `count` draws from its zone, unless that is empty, and then it has no cell classes.
    if (layer.slots.in_cells() || constraints.grid.cell_classes.empty())
      wider.interiors.push_back({outline, CellClass::kTestZone, true});
    return add_region(outline, constraints.margin, CellClass::kTestZone, recipe.origin, wider);
  });
  for (std::uint32_t first = 0, end = 0; first < constraints.proximities.size; first = end) {
    const std::uint16_t test = CellClass::proximity_test(first);
    while (end < constraints.proximities.size && CellClass::proximity_test(end) == test) ++end;
    try_test(test, [&](FlatChoice& wider) {
      for (std::uint32_t i = first; i < end; ++i) {
        if (!add_proximity(recipe, capacities, i, wider)) return false;
      }
      return true;
    });
  }
  return {choice.tests, arena.keep(std::move(choice.strokes)), arena.keep(std::move(choice.interiors)),
          arena.keep(std::move(choice.proximities)), static_cast<std::uint32_t>(choice.earlier_objects)};
}

}  // namespace strew::compile
