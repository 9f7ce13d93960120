// The disc engine (`discs` in the manifest): Poisson-disk sampling by dart throwing on a background grid, with one
// object to a cell at most, in overlapping tiles.
//
// Each cell block goes through all its rounds alone, with a halo of its neighbours' cells. Invariant: the result is
// accepted only once every tile agrees with the other tiles about their cells in reach of its own. All tiles are then
// right: the tile of the first wrong placement or omission, in the reference loop's order, would have to have got an
// earlier one of those cells wrong. A tile that disagrees is solved again with a wider halo.
//
// It exists for a `fill` whose objects all keep about one distance. A tile stays in one core's cache through all its
// rounds, and no thread waits for another between rounds.
#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

/// For a layer that `fills_with_discs`. The first call of `run_round` runs all the rounds.
std::unique_ptr<Engine> make_disc_engine(const rules::Layer& layer, const Tuning& tuning);

}  // namespace strew::cpu
