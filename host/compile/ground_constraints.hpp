#pragma once

#include "host/compile/ground.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// Sets the layer's ground, its footing and its sites' choices of floor. Throws InputError for a level that is not
/// there.
void compile_ground_constraints(Arena& arena, const model::Scene& scene, const GroundPlan& ground,
                                const model::Layer& layer, rules::Layer& compiled);

/// Every part of the ground, alike.
rules::FloorChoice any_floor(Arena& arena, const rules::Ground& ground);

}  // namespace strew::compile
