#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::compile {

/// Sets the basis's ground, its ground constraints and its sites' choices of floor. Throws InputError for a level that
/// is not there.
void compile_ground_constraints(const model::Scene& scene, const GroundPlan& ground, const model::Layer& layer,
                                LayerBasis& basis);

rules::FloorLimits limits_of(model::Range<double> slope, model::Range<double> altitude);

/// Every part of the ground, alike.
rules::FloorChoice any_floor(Arena& arena, const rules::Ground& ground);

}  // namespace strew::compile
