#pragma once

#include "host/compile/capacities.hpp"
#include "kernels/backend/scene_program.hpp"

namespace strew::compile {

/// Picks the static constraints that the scene engine can test in its quicker way. The recipe has its proximities and
/// its cell classes, and `capacities` go up to its layer.
scenes::FlatRules flat_rules_of(Arena& arena, const scenes::LayerRecipe& recipe, std::span<const Capacity> capacities);

}  // namespace strew::compile
