#include "host/world/solver.hpp"

#include <cassert>

#include "host/model/walking.hpp"
#include "host/world/halo_proof.hpp"
#include "host/world/traced_solver.hpp"

namespace strew::world {
namespace {

/// What the proof takes for each slot of a halo.
constexpr double kProofBytesPerSlot = 200;

/// What the lazy world takes for a slot in each layer that it meets, and what an object takes that is found and
/// indexed.
constexpr double kLazyBytesPerLink = 1000;
constexpr double kBytesPerTracedBody = 320;

/// The estimates are rough, and a box that is solved for one layer often serves the next too.
constexpr double kMinGainByTracing = 1.5;

double in_units(std::int64_t ticks) { return static_cast<double>(ticks) / rules::kTicksPerUnit; }

}  // namespace

Solver::Solver(const compile::ScenePlan& plan, Placer& placer, std::uint64_t seed, std::uint32_t retry,
               const Tuning& tuning)
    : plan_(&plan),
      placer_(&placer),
      seed_(seed),
      forced_way_(placer.backend() == Backend::kReference ? Way::kBoxes : tuning.way),
      earlier_(plan, retry),
      dependencies_(plan, earlier_),
      on_demand_(plan, earlier_, dependencies_, seed),
      ways_(plan.localities().size()),
      kept_(plan.localities().size(), kNoBox),
      needs_halo_(kept_.size()),
      widening_(kept_.size(), tuning.first_halo) {
  placer.keep_static_arrays_of(plan);
}

std::int64_t Solver::spread(std::size_t index) const {
  return plan_->scene().layers[index].in_cells() ? plan_->basis(index)->rules.slots.cell / 2 + 1
                                                 : locality(index).spread;
}

/// How far apart two of the layer's objects of this outer radius can conflict.
double Solver::reach(std::size_t index, double outer) const {
  return 2 * static_cast<double>(plan_->basis(index)->rules.pair_constraint.personal_radius(static_cast<float>(outer)));
}

/// True if there is a fair chance that no object at all comes near the edge of the core's cells. A halo of such large
/// cells would need the earlier layers over many times the core.
bool Solver::is_sparse(std::size_t index, const Box& core) const {
  const model::Layer& layer = plan_->scene().layers[index];
  if (!layer.in_cells() || layer.saturates() || needs_halo_[index]) return false;
  const Box part = overlap(core, home_bounds(index));
  const double around = is_empty(part) ? 0 : 2 * in_units(part.high.x - part.low.x + part.high.y - part.low.y);
  return around * reach(index, in_units(locality(index).outer)) * layer.density() < 2;
}

/// Wide enough for the proof's guard, and for as much doubt as there usually is. Doubt spreads by the commoner, smaller
/// objects.
std::int64_t Solver::halo(std::size_t index, const Box& core) const {
  const rules::Layer& layer = plan_->basis(index)->rules;
  if (!layer.pair_constraint.applies() || is_sparse(index, core)) return 0;
  const double largest = in_units(locality(index).outer);
  double smallest = largest;
  for (const rules::Share& share : rules::footprints_of(layer))
    smallest =
        std::min(smallest, static_cast<double>(layer.footprints.list[share.footprint].outer * layer.slots.max_scale));
  const double reaches = 3.5 * (reach(index, largest) + reach(index, smallest));
  const double own_spread = in_units(spread(index));
  return ticks_over(widening_[index] * ((reaches < own_spread ? 5 : 8) * own_spread + reaches));
}

Box Solver::home_bounds(std::size_t index) const {
  const model::Layer& layer = plan_->scene().layers[index];
  return layer.in_cells() ? grown(locality(index).bounds, spread(index)) : locality(layer.parents()[0]).bounds;
}

Box Solver::homes_reaching(std::size_t index, const Box& box) const {
  if (!locality(index).local || is_everywhere(box)) return rules::everywhere();
  const std::int64_t cell = plan_->basis(index)->rules.slots.cell;
  return cell > 0 ? ticks_of(squares_of(box, cell), cell) : grown(box, spread(index));
}

/// The homes of the core and its halo.
Box Solver::homes_for(std::size_t index, const Box& core, Way way) const {
  if (!locality(index).local || is_everywhere(core)) return rules::everywhere();
  return opened(way == Way::kOnDemand ? core : grown(core, halo(index, core)), home_bounds(index));
}

/// Holds the draws that meet any earlier layer. A draw outside the layer's bounds breaks the zone first.
Box Solver::draws_of(std::size_t index, const Box& homes) const {
  if (is_everywhere(homes)) return locality(index).bounds;
  const std::int64_t cell = plan_->basis(index)->rules.slots.cell;
  return overlap(locality(index).bounds,
                 cell > 0 ? ticks_of(squares_of(homes, cell), cell) : grown(homes, spread(index)));
}

Way Solver::cheapest_way(std::size_t index, const Box& core) const {
  const Box homes = homes_for(index, core, Way::kBoxes);
  const double own = time_by_engine(*plan_, index, homes);
  std::vector<Box> needs(index, kNoBox);
  add_needs(index, core, Way::kBoxes, needs);
  double by_boxes = own;
  for (std::size_t i = index; i-- > 0;) {
    if (is_empty(needs[i]) || !locality(i).local) continue;
    const Box needed = homes_reaching(i, needs[i]);
    add_needs(i, needed, Way::kBoxes, needs);
    if (dependencies_.is_traceable(i)) by_boxes += time_by_engine(*plan_, i, homes_for(i, needed, Way::kBoxes));
  }
  std::pair best(by_boxes / kMinGainByTracing, Way::kBoxes);
  best =
      std::min(best, {own + cost_of_traced(*plan_, dependencies_, index, draws_of(index, homes)).time, Way::kTraced});
  if (!dependencies_.is_traceable(index)) return best.second;
  const Demand demand = demand_of_draws(*plan_, index, draws_of(index, core)).value_or(Demand());
  const double lazily =
      time_on_demand(*plan_, index, core) + cost_of_tracing(*plan_, dependencies_, index, demand).time;
  return std::min(best, {lazily, Way::kOnDemand}).second;
}

Way Solver::way_for(std::size_t index, const Box& core) const {
  if (forced_way_ == Way::kOnDemand && dependencies_.is_traceable(index)) return Way::kOnDemand;
  if (forced_way_ == Way::kBoxes || is_empty(core)) return Way::kBoxes;
  std::optional<std::pair<Box, Way>>& last = ways_[index];
  if (!last || !covers(last->first, core) || !covers(core, last->first)) {
    const bool can_trace = !dependencies_.traced_links(index).empty();
    last = {core, !can_trace ? Way::kBoxes : forced_way_ ? Way::kTraced : cheapest_way(index, core)};
  }
  return last->second;
}

/// The way to solve a layer for a later one's sake. If the later layer could have traced it, boxes were cheaper.
Way Solver::way_when_needed(std::size_t index, const Box& core) const {
  return dependencies_.is_traceable(index) && !locality(index).needs.parent ? Way::kBoxes : way_for(index, core);
}

void Solver::add_needs(std::size_t index, const Box& core, Way way, std::vector<Box>& needs) const {
  const Box homes = homes_for(index, core, way);
  const Box draws = draws_of(index, homes);
  const std::span<const std::size_t> parents = plan_->scene().layers[index].parents();
  const std::vector<Link> traced = way == Way::kBoxes ? std::vector<Link>() : dependencies_.traced_links(index);
  for (const auto [i, reach] : dependencies_.links(index)) {
    if (earlier_.is_lasting(i) || std::ranges::binary_search(traced, i, {}, &Link::layer)) continue;
    const Box own = std::ranges::count(parents, i) > 0 ? homes : kNoBox;
    needs[i] =
        locality(i).local ? rules::merged(needs[i], rules::merged(own, grown(draws, reach))) : rules::everywhere();
  }
  if (traced.empty()) return;
  for (const std::size_t i : dependencies_.globals_behind(index)) needs[i] = rules::everywhere();
}

/// By earlier layer, where its pivots have to be recorded. What a global layer needs is left to the solving of that
/// layer.
std::vector<Box> Solver::needs_of(std::size_t index, const Box& core, Way way) const {
  std::vector<Box> needs(index, kNoBox);
  add_needs(index, core, way, needs);
  for (std::size_t i = index; i-- > 0;) {
    if (is_empty(needs[i]) || !locality(i).local) continue;
    const Box needed = homes_reaching(i, needs[i]);
    add_needs(i, needed, way_when_needed(i, needed), needs);
  }
  return needs;
}

Box Solver::core_for_later(std::size_t index, const Box& window) const {
  if (is_everywhere(window)) return window;
  std::vector<Box> needs(kept_.size(), kNoBox);
  for (std::size_t i = kept_.size(); i-- > index + 1;) {
    if (!locality(i).local) continue;
    const Box roots = homes_reaching(locality(i).root, grown(window, locality(i).drift));
    const Box own = locality(locality(i).root).local ? grown(roots, locality(i).drift - locality(i).spread) : window;
    const Box core = rules::merged(own, homes_reaching(i, needs[i]));
    const Way way = way_for(i, core);
    if (way != Way::kOnDemand) add_needs(i, core, way, needs);
  }
  return homes_reaching(index, needs[index]);
}

Cost Solver::own_cost(std::size_t index, const Box& core, Way way, Backend backend) const {
  const Box homes = homes_for(index, core, way);
  Cost cost = cost_of(*plan_, index, homes, way == Way::kOnDemand ? Backend::kCpu : backend);
  if (way != Way::kOnDemand && !is_everywhere(homes) && cost.slots > 0) {
    const double in_halo =
        1 - area_of(overlap(core, home_bounds(index))) / std::max(area_of(overlap(homes, home_bounds(index))), 1e-18);
    // The back end has given its memory back by then, but for the outcome.
    cost.solving = std::max(cost.solving, cost.solving / 3 + cost.slots * in_halo * kProofBytesPerSlot);
  }
  if (way != Way::kBoxes)
    cost.solving += std::min<double>(OnDemand::kBytes, kLazyBytesPerLink * cost.slots * static_cast<double>(index + 1));
  if (way == Way::kTraced)
    cost.solving += kBytesPerTracedBody * cost_of_traced(*plan_, dependencies_, index, draws_of(index, homes)).bodies;
  return cost;
}

Cost Solver::cost(std::size_t index, const Box& core, Backend backend) const {
  const Way way = way_for(index, core);
  Cost own = own_cost(index, core, way, backend);
  const std::vector<Box> needs = needs_of(index, core, way);
  double kept = 0;
  double max = 0;
  for (std::size_t i = 0; i < index; ++i) {
    if (is_empty(needs[i]) || !locality(i).local) continue;
    const Box needed = homes_reaching(i, needs[i]);
    const Cost earlier = own_cost(i, needed, way_when_needed(i, needed), backend);
    max = std::max(max, kept + earlier.solving);
    kept += earlier.keeping;
  }
  own.solving = std::max(max, kept + own.solving);
  return own;
}

/// Children's records hold their ancestors' serial numbers, so those of later layers go too.
void Solver::forget_parts_from(std::size_t first) {
  for (std::size_t i = first; i < kept_.size(); ++i) {
    if (earlier_.is_lasting(i) || is_empty(kept_[i])) continue;
    earlier_.forget(i);
    kept_[i] = kNoBox;
  }
}

void Solver::keep(std::size_t index, Solved& solved, const Box& core) {
  if (!locality(index).needs.any() || earlier_.is_lasting(index)) return;
  const std::span<const std::size_t> parents = plan_->scene().layers[index].parents();
  const bool whole = is_everywhere(core) || !locality(index).local;
  forget_parts_from(index);
  const bool lasting =
      whole && std::ranges::all_of(parents, [&](std::size_t parent) { return earlier_.is_lasting(parent); });
  const bool recorded = solved.try_on_device([&](DevicePlacements& placements) {
    earlier_.record(index, solved.plan.rules, placements, solved.plan.ids, lasting);
  });
  if (!recorded) earlier_.record(index, solved.plan.rules, solved.outcome.placements.span(), solved.plan.ids, lasting);
  // A core of cells holds them whole.
  kept_[index] = whole ? rules::everywhere() : grown(opened(core, home_bounds(index)), -locality(index).spread);
  if (!earlier_.is_lasting(index)) return;
  on_demand_.forget();
  dependencies_.refresh();
  std::ranges::fill(ways_, std::nullopt);
}

/// Solves and keeps what the part needs of earlier layers. False if the caller has to start again, since what is needed
/// has changed.
bool Solver::provide(std::size_t index, const Box& core, Way way) {
  const std::vector<Box> needs = needs_of(index, core, way);
  for (std::size_t i = 0; i < index; ++i) {
    if (is_empty(needs[i]) || locality(i).local) continue;
    Solved solved = solve(i, needs[i]);
    keep(i, solved, needs[i]);
    return false;
  }
  for (std::size_t i = 0; i < index; ++i) {
    if (covers(kept_[i], needs[i])) continue;
    forget_parts_from(i);
    const Box own_core = homes_reaching(i, needs[i]);
    std::optional<Solved> solved = solve_and_prove(i, own_core, way_when_needed(i, own_core), {});
    if (!solved) return false;
    keep(i, *solved, own_core);
    if (earlier_.is_lasting(i)) return false;
  }
  return true;
}

/// Nothing if the halo proves too narrow.
std::optional<Solved> Solver::solve_and_prove(std::size_t index, const Box& core, Way way,
                                              const RoundListener& on_round) {
  const Box homes = homes_for(index, core, way);
  if (way != Way::kBoxes) earlier_.fetch_lasting_bodies();
  if (way == Way::kOnDemand) {
    assert(dependencies_.is_traceable(index));
    Solved solved{compile::plan_slots(*plan_, index, seed_, earlier_, homes), {}, {}};
    compile::fetch_arrays(solved.plan.store.get(), solved.plan.arena, solved.plan.rules);
    solved.outcome = on_demand_.solve(index, solved.plan.rules.slots);
    if (on_round) on_round(0, solved.outcome.placements.size(), 0);
    return solved;
  }
  if (way == Way::kBoxes) on_demand_.forget();
  Solved solved = way == Way::kTraced
                      ? TracedSolver(*plan_, earlier_, dependencies_, on_demand_, index, seed_)
                            .solve(*placer_, homes, draws_of(index, homes), on_round)
                      : placer_->solve_and_leave(plan_->scene(), index,
                                                 compile::plan_layer(*plan_, index, seed_, earlier_, homes), on_round);
  assert(is_everywhere(homes) || locality(index).local);
  const Box known =
      solved.plan.rules.slots.in_cells() ? solved.plan.rules.static_constraints.part : grown(homes, -spread(index));
  if (is_everywhere(homes) || halo_holds(solved, {overlap(core, home_bounds(index)), known, spread(index)})) {
    solved.thin();
    return solved;
  }
  if (is_sparse(index, core)) {
    needs_halo_[index] = true;
  } else {
    widening_[index] *= 1.5;
  }
  return std::nullopt;
}

std::optional<Solved> Solver::try_to_solve(std::size_t index, const Box& core, const RoundListener& on_round) {
  const Way way = way_for(index, core);
  return provide(index, core, way) ? solve_and_prove(index, core, way, on_round) : std::nullopt;
}

Solved Solver::solve(std::size_t index, const Box& core, const RoundListener& on_round) {
  while (true) {
    if (std::optional<Solved> solved = try_to_solve(index, core, on_round)) return *std::move(solved);
  }
}

compile::LayerPlan Solver::plan_reach(std::size_t index) {
  for (const std::size_t i : model::layers_on_the_way(plan_->scene(), index)) {
    if (earlier_.is_lasting(i)) continue;
    Solved solved = solve(i, rules::everywhere());
    keep(i, solved, rules::everywhere());
  }
  return compile::plan_rules(*plan_, index, seed_, earlier_);
}

compile::LayerPlan Solver::plan_about(std::size_t index, rules::Position point) {
  const Box core = homes_reaching(index, {point, point});
  const Way way = forced_way_ == Way::kBoxes ? Way::kBoxes : Way::kTraced;
  while (!provide(index, core, way)) {
  }
  const Box homes = homes_for(index, core, way);
  earlier_.fetch_lasting_bodies();
  compile::LayerPlan plan = way == Way::kBoxes ? compile::plan_layer(*plan_, index, seed_, earlier_, homes)
                                               : TracedSolver(*plan_, earlier_, dependencies_, on_demand_, index, seed_)
                                                     .plan_for(homes, std::array{Box{point, point}});
  compile::fetch_arrays(plan.store.get(), plan.arena, plan.rules);
  return plan;
}

}  // namespace strew::world
