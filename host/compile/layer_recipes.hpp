// A layer of a scene program: its rules, and how the device finds its slots for a seed.
#pragma once

#include "host/compile/capacities.hpp"
#include "kernels/backend/scene_program.hpp"

namespace strew::compile {

/// Leaves out all that depends on the workspace, the block's size or the output. The arena shares or owns its arrays.
scenes::LayerRecipe recipe_of(Arena& arena, const ScenePlan& plan, std::size_t index, const Capacity& capacity,
                              rules::Span<rules::ReachMap> reach_maps);

}  // namespace strew::compile
