// Solves a layer on a back end against just those objects of the earlier layers that are near its draws.
#pragma once

#include "host/solve/placer.hpp"
#include "host/world/demand.hpp"
#include "host/world/on_demand.hpp"

namespace strew::world {

/// Solves one part of one layer. All else that the layer needs must be recorded.
class TracedSolver {
 public:
  TracedSolver(const compile::ScenePlan& plan, compile::EarlierLayers& earlier, const Dependencies& dependencies,
               OnDemand& on_demand, std::size_t index, std::uint64_t seed);

  /// `draws` holds every draw of the slots with these homes.
  Solved solve(Placer& placer, const Box& homes, const Box& draws, const RoundListener& on_round);

  /// A plan whose rules are right for draws in the boxes.
  compile::LayerPlan plan_for(const Box& homes, std::span<const Box> boxes);

 private:
  std::vector<Box> boxes_of_area(const Box& homes, const Box& draws) const;
  Solved solve_draw_by_draw(Placer& placer, const RoundListener& on_round);

  const compile::ScenePlan* plan_;
  compile::EarlierLayers* earlier_;
  const Dependencies* dependencies_;
  OnDemand* on_demand_;
  std::size_t index_;
  std::uint64_t seed_;
  std::vector<Link> links_;
  std::vector<FoundBodies> found_;  // By link.
};

/// What tracing a part of a layer takes, by the cheaper of its whole area and its draws one by one.
TracingCost cost_of_traced(const compile::ScenePlan& plan, const Dependencies& dependencies, std::size_t index,
                           const Box& draws);

}  // namespace strew::world
