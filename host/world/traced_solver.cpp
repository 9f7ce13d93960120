#include "host/world/traced_solver.hpp"

#include <utility>

#include "host/compile/ground_sample.hpp"
#include "host/compile/residence.hpp"
#include "kernels/backend/draw_boxes.hpp"
#include "kernels/rules/trial.hpp"

namespace strew::world {
namespace {

/// The most cells of a traced layer along one box.
constexpr std::int64_t kCellsPerBox = 24;

/// A slot that needed more attempts than were traced gets this many times as many.
constexpr std::uint32_t kGrowth = 4;

struct Choice {
  TracingCost cost;
  bool draw_by_draw = false;
};

Choice cheaper_tracing(const compile::ScenePlan& plan, const Dependencies& dependencies, std::size_t index,
                       const Box& draws) {
  const Choice whole{cost_of_tracing(plan, dependencies, index, demand_of_area(plan, index, draws))};
  const std::optional<Demand> demand = plan.localities()[index].local || plan.scene().layers[index].in_cells()
                                           ? std::nullopt
                                           : demand_of_draws(plan, index, draws);
  if (!demand) return whole;
  constexpr double kSolves = 6;
  Choice single{cost_of_tracing(plan, dependencies, index, *demand), true};
  single.cost.time += kSolves * time_by_engine(plan, index, draws);
  return single.cost.time < whole.cost.time ? single : whole;
}

/// Cuts a large box, so that the lazy world can forget between its pieces.
void add_in_pieces(const Box& box, std::int64_t side, std::vector<Box>& boxes) {
  for (rules::Position low = box.low; low.y <= box.high.y; low.y += side) {
    for (low.x = box.low.x; low.x <= box.high.x; low.x += side)
      boxes.push_back(overlap(box, {low, low + rules::Position{side - 1, side - 1}}));
  }
}

}  // namespace

TracingCost cost_of_traced(const compile::ScenePlan& plan, const Dependencies& dependencies, std::size_t index,
                           const Box& draws) {
  return cheaper_tracing(plan, dependencies, index, draws).cost;
}

TracedSolver::TracedSolver(const compile::ScenePlan& plan, compile::EarlierLayers& earlier,
                           const Dependencies& dependencies, OnDemand& on_demand, std::size_t index, std::uint64_t seed)
    : plan_(&plan),
      earlier_(&earlier),
      dependencies_(&dependencies),
      on_demand_(&on_demand),
      index_(index),
      seed_(seed),
      links_(dependencies.traced_links(index)),
      found_(links_.size()) {}

compile::LayerPlan TracedSolver::plan_for(const Box& homes, std::span<const Box> boxes) {
  on_demand_->find_bodies(links_, boxes, found_);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    std::vector<rules::Body> bodies(found_[i].size());
    std::ranges::transform(found_[i], bodies.begin(), &FoundBodies::value_type::second);
    earlier_->lend(links_[i].layer, bodies);
  }
  compile::LayerPlan plan = compile::plan_layer(*plan_, index_, seed_, *earlier_, homes);
  earlier_->end_loans();
  return plan;
}

std::vector<Box> TracedSolver::boxes_of_area(const Box& homes, const Box& draws) const {
  std::int64_t side = rules::kFarTicks;
  for (const Link& link : links_) {
    const std::int64_t cell = plan_->basis(link.layer)->rules.slots.cell;
    if (cell > 0) side = std::min(side, std::max(kCellsPerBox * cell, 4 * link.reach));
  }
  if (!draws_by_plan(plan_->scene().layers[index_])) return zone_boxes(*plan_, index_, draws, side);
  std::vector<Box> boxes;
  compile::LayerPlan bare = compile::plan_slots(*plan_, index_, seed_, *earlier_, homes);
  compile::fetch_arrays(bare.store.get(), bare.rules.slots);
  for_each_draw_box(bare.rules, [&](const Box& box, std::uint32_t /*anchor*/) { add_in_pieces(box, side, boxes); });
  return boxes;
}

/// A solution is right once every draw that it made has met the objects near it, since then, in the reference loop's
/// order, no draw can be the first to be wrong. So it traces the first attempts, and more for the slots that needed
/// more.
Solved TracedSolver::solve_draw_by_draw(Placer& placer, const RoundListener& on_round) {
  compile::LayerPlan bare = compile::plan_slots(*plan_, index_, seed_, *earlier_, rules::everywhere());
  compile::fetch_arrays(bare.store.get(), bare.rules.slots);
  const std::uint32_t budget = rules::attempt_budget(bare.rules);
  std::vector<std::uint32_t> traced(bare.rules.slots.count);
  std::vector<Box> boxes;
  const auto add = [&](const rules::DrawnCandidate& drawn) {
    boxes.push_back({drawn.candidate.at, drawn.candidate.at});
  };
  const auto trace = [&](std::uint32_t slot, std::uint32_t attempts) {
    const std::uint32_t end = attempts > traced[slot] ? std::min(std::max(kGrowth * traced[slot], 2U), budget) : 0;
    for (; traced[slot] < end; ++traced[slot]) add(rules::draw_candidate(bare.rules, slot, traced[slot]));
  };
  for (std::uint32_t slot = 0; slot < traced.size(); ++slot) trace(slot, 1);
  for (bool is_sampled = false;;) {
    Solved solved =
        placer.solve(plan_->scene(), index_, plan_for(rules::everywhere(), std::exchange(boxes, {})), on_round);
    for (const Placement& placement : solved.outcome.placements.span()) trace(placement.slot, placement.attempt() + 1);
    for (const RefusedSlot refused : solved.outcome.refusals) trace(refused.slot, budget);
    // The advice on refusals comes from a sample of the layer's ground.
    if (boxes.empty() && !solved.outcome.refusals.empty() && !std::exchange(is_sampled, true)) {
      for (std::uint32_t trial = 0; trial < compile::kSampleTrials; ++trial)
        add(rules::trial_candidate(bare.rules, trial, compile::kSampleTrials));
    }
    if (boxes.empty()) return solved;
  }
}

Solved TracedSolver::solve(Placer& placer, const Box& homes, const Box& draws, const RoundListener& on_round) {
  if (cheaper_tracing(*plan_, *dependencies_, index_, draws).draw_by_draw) return solve_draw_by_draw(placer, on_round);
  return placer.solve_and_leave(plan_->scene(), index_, plan_for(homes, boxes_of_area(homes, draws)), on_round);
}

}  // namespace strew::world
