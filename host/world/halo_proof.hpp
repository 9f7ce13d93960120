// Proves that part of a layer, solved without its surroundings, is as it would be in the whole.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/geometry/boxes.hpp"

namespace strew::world {

/// Distances are in ticks.
struct Halo {
  Box core;                 // The homes of the slots that have to be right.
  Box known;                // No slot that was left out draws in here.
  std::int64_t spread = 0;  // From a home to its slot's draws.
};

/// How near to each other two homes must be for one slot to affect the other.
std::int64_t influence_of(const rules::Layer& layer, std::int64_t spread);

/// Takes everything outside as unknown, and follows the doubt inwards in the order of the rounds. True if none reaches
/// the core: then its placements, and its refusals with their reasons, are those of the whole layer.
bool halo_holds(const rules::Layer& layer, const Outcome& outcome, const Halo& halo);

}  // namespace strew::world
