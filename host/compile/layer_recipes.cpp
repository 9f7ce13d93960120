#include "host/compile/layer_recipes.hpp"

#include "host/compile/cell_classes.hpp"
#include "host/compile/children.hpp"
#include "host/compile/lattices.hpp"
#include "host/compile/mix.hpp"
#include "host/compile/name_hash.hpp"
#include "host/compile/plot_sites.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/slots.hpp"
#include "kernels/backend/zone_squares.hpp"

namespace strew::compile {
namespace {

using scenes::SlotSource;

/// Cell classes serve every seed, so they are made as fine as for a layer of at least this many slots.
constexpr std::uint32_t kSlotsOfManySeeds = 1 << 15;

SlotSource source_of(const model::Layer& layer, const rules::Layer& compiled) {
  if (has_fixed_slots(layer)) return SlotSource::kFixed;
  if (layer.has_parents()) return layer.has_sites() ? SlotSource::kSeats : SlotSource::kChildren;
  if (layer.request_as<model::LatticeRequest>() != nullptr) return SlotSource::kChosenPoints;
  return layer.is_packed() && compiled.pair_constraint.applies() ? SlotSource::kPacking : SlotSource::kCounts;
}

/// True if a footprint that keeps away from an earlier layer, however relaxed, is far from touching it.
bool keeps_clear_of(const ScenePlan& plan, std::size_t index, std::size_t earlier) {
  const model::Layer& layer = plan.scene().layers[index];
  const double sizes =
      rules::to_units<double>({plan.localities()[index].outer + plan.localities()[earlier].outer, 0}).x;
  return std::ranges::any_of(layer.keep_away, [&](const model::Relation& relation) {
    return relation.target == model::Target::kLayer && relation.index == earlier &&
           relation.by.measure == model::Measure::kFootprint &&
           relation.by.distance * (1 - layer.relax) > plan.scene().gap + 1e-3 * sizes;
  });
}

/// Lists the layer's proximities, with no bodies yet in those that name an earlier layer.
void list_proximities(Arena& arena, const ScenePlan& plan, std::size_t index, scenes::LayerRecipe& recipe) {
  std::vector<rules::Proximity> list;
  std::vector<std::uint32_t> layers;
  for (const auto& [rule, layer] : plan.basis(index)->proximities) {
    if (!layer && rule.reason != rules::Reason::kWithin && rule.region.strokes.items.empty()) continue;
    list.push_back(rule);
    layers.push_back(layer ? static_cast<std::uint32_t>(*layer) : scenes::kNoLayer);
  }
  for (std::uint32_t earlier = 0; earlier < index; ++earlier) {
    if (!can_collide(plan.scene(), plan.localities(), index, earlier) || keeps_clear_of(plan, index, earlier)) continue;
    list.push_back(collision_with(plan.scene(), recipe.layer, {}));
    layers.push_back(earlier);
  }
  recipe.layer.static_constraints.proximities = arena.keep(std::move(list));
  if (std::ranges::any_of(layers, [](std::uint32_t layer) { return layer != scenes::kNoLayer; }))
    recipe.proximity_layers = arena.keep(std::move(layers));
}

/// Classifies cells by the rules that no seed changes. The rules about earlier layers need their tests everywhere.
void add_fixed_cell_classes(Arena& arena, const LayerBasis& basis, std::uint32_t slots, scenes::LayerRecipe& recipe) {
  CellClassOptions options{.packed = recipe.source == SlotSource::kPacking};
  for (std::uint32_t i = 0; i < recipe.proximity_layers.size; ++i) {
    if (recipe.proximity_layers[i] != scenes::kNoLayer) options.deferred_tests |= rules::CellClass::proximity_test(i);
  }
  rules::Layer layer = recipe.layer;
  layer.slots.count = std::max(slots, kSlotsOfManySeeds);
  const CellClasses classes = classify_cells(arena, layer, basis, usual_outer_radius(layer), options);
  recipe.layer.static_constraints.grid = classes.grid;
  recipe.layer.pair_constraint.stacked = layer.pair_constraint.stacked && !classes.one_level;
}

/// Sizes the spatial hash for the most slots, without drawing from slots that the layer does not have yet.
void size_hash(const model::Scene& scene, const model::Layer& layer, double area, std::uint32_t slots,
               scenes::LayerRecipe& recipe) {
  rules::Layer sized = recipe.layer;
  if (recipe.source != SlotSource::kFixed) {
    sized.slots.count = std::clamp(slots, 1U, 4096U);
    area *= static_cast<double>(sized.slots.count) / std::max(slots, 1U);
  } else if (layer.has_sites()) {
    area = drawn_area(sized, 0, area);
  }
  size_indexes(scene, layer, area, sized);
  recipe.layer.hash = sized.hash;
  recipe.layer.expected_density = sized.expected_density;
  recipe.is_hashed = sized.pair_constraint.applies() && slots > scenes::kMaxScannedSlots;
  recipe.table = rules::table_for(sized.hash, 2 * std::uint64_t{slots});
}

scenes::FamilyRecipe family_of(Arena& arena, const model::Scene& scene, const model::Layer& layer) {
  return {.parent_layers = arena.keep(std::vector<std::uint32_t>(layer.parents().begin(), layer.parents().end())),
          .max_children = max_children(scene, layer),
          .is_total = layer.shares_a_total(),
          .inherits_zone = layer.inherits_zone(),
          .stands_on = stands_on(layer)};
}

/// Lists the sites of one zone after another, and tells each zone where its own are.
std::vector<rules::Site> sites_by_zone(const PlotSites& plots, std::span<scenes::ZoneBounds> zones) {
  std::vector<rules::Site> sites;
  for (scenes::ZoneBounds& zone : zones) {
    zone.first_site = static_cast<std::uint32_t>(sites.size());
    if (zone.has_area) std::ranges::copy(plots.in(zone.with_outline), std::back_inserter(sites));
    zone.sites = static_cast<std::uint32_t>(sites.size()) - zone.first_site;
    zone.has_area = zone.sites > 0;
  }
  return sites;
}

scenes::LatticeRecipe lattice_recipe(Arena& arena, const ScenePlan& plan, std::size_t index,
                                     const rules::Layer& layer) {
  scenes::LatticeRecipe recipe{};
  const auto* given = plan.scene().layers[index].request_as<model::LatticeRequest>();
  if (given != nullptr) {
    recipe.given = lattice_of(*given);
    recipe.footprint = footprint_to_fit(plan.scene(), index);
  } else {
    recipe.packing = packing_rule(plan.scene(), index, plan.basis(index)->zone_area, layer);
    recipe.footprint = recipe.packing.envelope;
    recipe.steps = {{arena.keep(steps_within(2)), arena.keep(steps_within(3))}};
  }
  std::vector<scenes::ZoneBounds> zones(layer.slots.quotas.size);
  for (std::uint32_t zone = 0; zone < zones.size(); ++zone) {
    const std::optional<Box> pivots = zone_bounds({.zones = {&layer.static_constraints.zones[zone], 1}});
    const Box with_outline = bounds_with_outline(layer, zone);
    if (pivots && !is_empty(with_outline)) zones[zone] = {*pivots, with_outline, true};
  }
  if (given != nullptr && !given->plots.empty())
    recipe.plot_sites =
        arena.keep(sites_by_zone(PlotSites(plan.scene(), plan.scene().layers[index], levels_in(layer)), zones));
  recipe.zones = arena.keep(std::move(zones));
  return recipe;
}

/// Sets the origin of the broad phase and the scale of Morton codes.
void centre_on(const Box& bounds, scenes::LayerRecipe& recipe) {
  if (is_empty(bounds)) return;
  recipe.origin = middle_of(bounds);
  const rules::Position extent = bounds.high - bounds.low;
  recipe.record.morton_shift =
      std::max(rules::bit_width(static_cast<std::uint64_t>(std::max(extent.x, extent.y))) - 31, 0);
}

}  // namespace

scenes::LayerRecipe recipe_of(Arena& arena, const ScenePlan& plan, std::size_t index, const Capacity& capacity,
                              rules::Span<rules::ReachMap> reach_maps) {
  const model::Scene& scene = plan.scene();
  const model::Layer& layer = scene.layers[index];
  const LayerBasis& basis = *plan.basis(index);
  const EarlierLayers none(plan);
  LayerPlan planned =
      has_fixed_slots(layer) ? plan_slots(plan, index, 0, none, rules::everywhere()) : plan_rules(plan, index, 0, none);
  if (!has_fixed_slots(layer)) hold_rasters(planned.arena, plan, index, basis, rules::everywhere(), planned.rules);
  arena.share(planned.arena);

  scenes::LayerRecipe recipe{};
  recipe.layer = planned.rules;
  recipe.layer.ground_constraints.reach.maps = reach_maps;
  recipe.name = name_hash_of(arena, layer.name);
  recipe.source = source_of(layer, recipe.layer);
  recipe.ids = has_fixed_slots(layer) ? planned.ids : kPlainIds;
  recipe.portions = arena.keep(portions_of(layer));
  recipe.variety = basis.variety;
  recipe.required = layer.required;
  centre_on(plan.localities()[index].bounds, recipe);
  rules::Slots& slots = recipe.layer.slots;
  slots.shares = basis.rules.slots.shares;
  slots.tickets = {};
  if (slots.facing.to == rules::Facing::To::kNearest) recipe.faced_layer = static_cast<std::uint32_t>(layer.face.layer);
  if (const auto each = layer.count()) {
    recipe.count = {each->min, each->max};
    recipe.counts_are_given = !layer.count_ends.empty();
    slots.dealt = true;
    if (recipe.source == SlotSource::kCounts && (each->min == each->max || recipe.counts_are_given))
      recipe.source = SlotSource::kFixed;
    if (recipe.source == SlotSource::kFixed || recipe.counts_are_given) draw_counts(arena, layer, *each, slots);
  }
  if (layer.has_parents()) recipe.family = family_of(arena, scene, layer);
  if (const model::Children* children = layer.children()) recipe.count = {children->count.min, children->count.max};

  const auto max_slots = static_cast<std::uint32_t>(capacity.slots);
  size_hash(scene, layer, planned.zone_area, max_slots, recipe);
  list_proximities(arena, plan, index, recipe);
  if (basis.field_links.names_layers()) {
    std::vector<std::uint32_t> layers;
    layers.reserve(basis.field_links.layers.size());
    for (const std::optional<std::size_t>& named : basis.field_links.layers)
      layers.push_back(static_cast<std::uint32_t>(named.value_or(scenes::kNoLayer)));
    recipe.target_layers = arena.keep(std::move(layers));
  }
  settle_rules(recipe.layer, recipe.source == SlotSource::kPacking);
  // Where the other layers draw from is known only for a seed.
  if (!layer.has_parents() && recipe.source != SlotSource::kChosenPoints && max_slots > 0)
    add_fixed_cell_classes(arena, basis, max_slots, recipe);
  if (recipe.source == SlotSource::kChosenPoints || recipe.source == SlotSource::kPacking) {
    recipe.lattice = lattice_recipe(arena, plan, index, recipe.layer);
    slots.request = rules::Request::kSites;
    slots.retries_roam = recipe.source == SlotSource::kPacking;
  }
  return recipe;
}

}  // namespace strew::compile
