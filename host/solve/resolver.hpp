#pragma once

#include <functional>

#include "kernels/backend/engine.hpp"

namespace strew {

using RoundListener = std::function<void(std::uint32_t attempt, std::uint64_t placed, std::uint64_t open)>;

/// Places a layer: the engine runs the full rounds, and the sequential resolver takes the long tail and the relaxed
/// rounds. The result is left with the engine.
void resolve(const rules::Layer& layer, Engine& engine, const Tuning& tuning, const RoundListener& on_round);

}  // namespace strew
