// The memory and the time that a block of GPU threads needs for a scene, whatever its seed.
#pragma once

#include "host/compile/capacities.hpp"
#include "kernels/backend/scene_program.hpp"

namespace strew::compile {

/// Sets each layer's estimates of work for blocks of `threads`, and returns how many launches the scene can need.
double estimate_launches(std::span<scenes::LayerRecipe> layers, std::span<const Capacity> capacities,
                         std::uint32_t threads, std::uint32_t retries);

/// Gives a place in the workspace to the program's scratch and to each layer's record. Returns the workspace's size,
/// and the places hold only if that fits 32 bits.
std::uint64_t lay_out_workspace(const ScenePlan& plan, std::span<scenes::LayerRecipe> layers,
                                std::span<const Capacity> capacities, scenes::SceneProgram& program);

}  // namespace strew::compile
