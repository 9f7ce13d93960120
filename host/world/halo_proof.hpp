// The halo proof: a three-valued replay of the reference loop over the halo (ghost region) of a tile.
//
// Invariant: every slot that could do otherwise in the whole layer is marked doubtful, from the moment at which it
// could. If no doubt reaches the core, the core's rows are those of the whole layer. The proof exists because a chain
// of conflicts can carry the outside's influence any distance, so no fixed width of halo is always enough.
#pragma once

#include "host/solve/placer.hpp"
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
/// the core: then the core's placements, and its refusals with their reasons, are those of the whole layer.
bool halo_holds(const rules::Layer& layer, const Outcome& outcome, const Halo& halo);

/// As above, for a part that may be on a device. It fetches no more than the proof needs.
bool halo_holds(Solved& solved, const Halo& halo);

}  // namespace strew::world
