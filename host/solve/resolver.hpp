// The resolver: runs an engine's rounds, and then finishes the layer by speculative look-ahead.
//
// Invariant: the placed set only grows, so a candidate that the engine rejects against it stays rejected. The engine
// can therefore reject many future attempts at once, in parallel, and only the survivors need the reference loop's
// order. Without that, the long tail of rounds that place almost nothing would make an overfull scene a serial job.
#pragma once

#include <functional>

#include "kernels/backend/engine.hpp"

namespace strew {

using RoundListener = std::function<void(std::uint32_t attempt, std::uint64_t placed, std::uint64_t open)>;

/// Places a layer: the engine runs the full rounds, and the sequential resolver takes the long tail and the relaxed
/// rounds. The result is left with the engine.
void resolve(const rules::Layer& layer, Engine& engine, const Tuning& tuning, const RoundListener& on_round);

}  // namespace strew
