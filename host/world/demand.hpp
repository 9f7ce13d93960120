// Where a layer draws, and what it would cost to find the earlier layers' objects there on demand. Estimates decide
// only how a part is solved, and never what is placed.
#pragma once

#include "host/world/dependencies.hpp"

namespace strew::world {

/// So many squares of this side, in units, within so much ground.
struct Demand {
  double boxes = 0;
  double side = 0;
  double ground = 0;
};

/// Boxes that hold all of a layer's zones within `part`, each small enough to trace at once.
std::vector<Box> zone_boxes(const compile::ScenePlan& plan, std::size_t index, const Box& part,
                            std::int64_t longest_side);

/// True if only the layer's plan tells where it draws, by its sites or its parents.
bool draws_by_plan(const model::Layer& layer);

/// The demand of the whole area where the layer can draw in the box.
Demand demand_of_area(const compile::ScenePlan& plan, std::size_t index, const Box& draws);

/// The demand of the single draws that the layer is likely to make in the box. Only for a plain `count` or cells.
std::optional<Demand> demand_of_draws(const compile::ScenePlan& plan, std::size_t index, const Box& draws);

struct TracingCost {
  double time = 0;    // In nanoseconds of one thread, here and below.
  double bodies = 0;  // The earlier objects that the layer itself meets.
};

TracingCost cost_of_tracing(const compile::ScenePlan& plan, const Dependencies& dependencies, std::size_t index,
                            const Demand& demand);

/// The time to solve the layer's own slots whose homes are in the box, on demand or by an engine.
double time_on_demand(const compile::ScenePlan& plan, std::size_t index, const Box& homes);
double time_by_engine(const compile::ScenePlan& plan, std::size_t index, const Box& homes);

}  // namespace strew::world
