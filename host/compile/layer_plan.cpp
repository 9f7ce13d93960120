#include "host/compile/layer_plan.hpp"

#include <cassert>

#include "host/base/digest.hpp"
#include "host/compile/cell_classes.hpp"
#include "host/compile/ranked_cells.hpp"
#include "host/compile/reach/reach_plan.hpp"
#include "host/compile/regions.hpp"
#include "host/compile/requests.hpp"
#include "host/compile/residence.hpp"
#include "host/compile/sizing.hpp"
#include "host/compile/strata.hpp"
#include "kernels/rules/last_reason.hpp"

namespace strew::compile {
namespace {

using rules::Reason;

rules::Facing facing_of(const model::Layer& layer, const EarlierLayers& earlier, LayerPlan& plan) {
  using To = rules::Facing::To;
  if (layer.face.to == model::FaceTo::kPoint) return {.to = To::kPoint, .point = vec_of(layer.face.point)};
  if (layer.face.to != model::FaceTo::kLayer) return plan.rules.slots.facing;
  if (std::ranges::count(layer.parents(), layer.face.layer) > 0) return {.to = To::kParent};
  return {.to = To::kNearest, .bodies = earlier.named(layer.face.layer, plan.arena)};
}

/// Gives the fields and the species the bodies of the earlier layers that they measure to.
void link_targets(const EarlierLayers& earlier, LayerPlan& plan) {
  const FieldLinks& links = plan.basis->field_links;
  if (!links.names_layers()) return;
  std::vector<rules::Proximity> targets(plan.rules.fields.targets.begin(), plan.rules.fields.targets.end());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (const std::optional<std::size_t> layer = links.layers[i]) targets[i].bodies = earlier.named(*layer, plan.arena);
  }
  plan.rules.fields.targets = plan.arena.keep(std::move(targets));
}

std::vector<rules::Proximity> proximities_among(const model::Scene& scene, const EarlierLayers& earlier,
                                                std::size_t index, LayerPlan& plan) {
  std::vector<rules::Proximity> list;
  list.reserve(plan.basis->proximities.size() + 2);
  for (const auto& [rule, layer] : plan.basis->proximities) {
    list.push_back(rule);
    if (layer) list.back().bodies = earlier.named(*layer, plan.arena);
  }
  for (const rules::Bvh<rules::Body>& bvh : earlier.solids_for(index, plan.arena))
    list.push_back(collision_with(scene, plan.rules, bvh));
  std::erase_if(list, [](const rules::Proximity& rule) {
    return rule.reason != Reason::kWithin && rule.region.strokes.items.empty() && rule.bodies.items.empty();
  });
  return list;
}

/// The host classifies against all that it can read, and the device adds the earlier layers that it holds.
void add_cell_classes(LayerPlan& plan, bool packed) {
  rules::Layer& layer = plan.rules;
  const CellClassOptions options{packed, tests_on_device(plan.store.get(), layer)};
  const CellClasses cell_classes = classify_cells(plan.arena, layer, *plan.basis, usual_outer_radius(layer), options);
  layer.static_constraints.grid = cell_classes.grid;
  layer.pair_constraint.stacked = layer.pair_constraint.stacked && !cell_classes.one_level;
  narrow_leans(cell_classes.max_lean, layer);
  if (options.deferred_tests == 0 || cell_classes.grid.cell_classes.empty()) return;
  try_on_device(*plan.store, [&] {
    const DeferredTests deferred{options.deferred_tests, cell_classes.deferred_by_parts, cell_classes.max_lean};
    layer.static_constraints.grid = keep_in(plan.arena, plan.store->refine_cell_classes(layer, deferred));
  });
}

}  // namespace

LayerPlan plan_rules(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier) {
  const model::Layer& layer = scene_plan.scene().layers[index];
  const std::shared_ptr<const LayerBasis>& basis = scene_plan.basis(index);
  LayerPlan plan{
      .basis = basis, .arena = {}, .rules = basis->rules, .packing = {}, .ids = {}, .zone_area = basis->zone_area};
  plan.store = earlier.store();
  plan.drawn_seed = rules::seed_of_retry(seed, earlier.retry());
  plan.rules.slots.key = hash_of(layer.name, plan.drawn_seed);
  plan.rules.slots.facing = facing_of(layer, earlier, plan);
  plan.rules.fields.seed = rules::noise_seed(seed);
  link_targets(earlier, plan);
  if (basis->reach) plan.rules.ground_constraints.reach.maps = basis->reach->maps(earlier, plan.arena);
  return plan;
}

void keep_lasting_arrays(DeviceStore& store, const LayerPlan& plan) {
  std::vector<rules::Proximity> fixed;
  for (const OpenProximity& open : plan.basis->proximities) fixed.push_back(open.rule);
  store.keep(plan.basis->rules, fixed, plan.basis);
  // Of an earlier layer that the host placed.
  const auto keep_bodies = [&](const rules::Bvh<rules::Body>& bodies) {
    if (bodies.items.empty() || store.is_resident(bodies.items.data)) return;
    const rules::Proximity carrier{.bodies = bodies};
    store.keep({}, {&carrier, 1}, plan.arena.owner_of(bodies.items.data));
  };
  keep_bodies(plan.rules.slots.facing.bodies);
  for (const rules::Proximity& rule : plan.rules.static_constraints.proximities) keep_bodies(rule.bodies);
  for (const rules::Proximity& target : plan.rules.fields.targets) keep_bodies(target.bodies);
}

void settle_rules(rules::Layer& layer, bool packed) {
  assert(std::ranges::is_sorted(layer.static_constraints.proximities, {}, &rules::Proximity::reason));
  layer.planar = is_planar(layer) && !packed;
  layer.last_reason = rules::last_reason_of(layer);
}

LayerPlan plan_slots(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier,
                     const Box& homes) {
  const model::Scene& scene = scene_plan.scene();
  const model::Layer& layer = scene.layers[index];
  LayerPlan plan = plan_rules(scene_plan, index, seed, earlier);
  rules::Layer& compiled = plan.rules;
  compiled.static_constraints.proximities = plan.arena.keep(proximities_among(scene, earlier, index, plan));
  hold_rasters(plan.arena, scene_plan, index, *plan.basis,
               grown(homes, compiled.slots.cell + scene_plan.localities()[index].spread), compiled);
  // The host tests the points of these lattices itself.
  if (layer.is_packed() || layer.request_as<model::LatticeRequest>() != nullptr)
    fetch_arrays(plan.store.get(), plan.arena, compiled);
  if (plan.store && (layer.has_parents() || reads_device(plan.store.get(), compiled)))
    try_on_device(*plan.store, [&] { keep_lasting_arrays(*plan.store, plan); });
  compile_slots(scene, index, earlier, homes, plan);
  if (compiled.slots.is_ranked() && compiled.slots.cell > 0) plan.ids = ranked_ids(compiled);
  if (compiled.slots.strata.applies) stratify(plan);
  assert(compiled.slots.sites.empty() || compiled.slots.sites.size == compiled.slots.count);
  settle_rules(compiled, layer.is_packed() && compiled.pair_constraint.applies());
  return plan;
}

LayerPlan plan_layer(const ScenePlan& scene_plan, std::size_t index, std::uint64_t seed, const EarlierLayers& earlier,
                     const Box& homes) {
  const model::Scene& scene = scene_plan.scene();
  const model::Layer& layer = scene.layers[index];
  LayerPlan plan = plan_slots(scene_plan, index, seed, earlier, homes);
  rules::Layer& compiled = plan.rules;
  const bool packed = layer.is_packed() && compiled.pair_constraint.applies();
  if (layer.has_sites() || layer.has_parents())
    plan.zone_area = drawn_area(compiled, plan.squared_radii, plan.zone_area);
  size_indexes(scene, layer, plan.zone_area, compiled, plan.store.get());
  if (scene_plan.with_cell_classes()) add_cell_classes(plan, packed);
  if (packed) plan.packing = pack(plan.arena, scene, index, plan.zone_area, compiled);
  return plan;
}

}  // namespace strew::compile
