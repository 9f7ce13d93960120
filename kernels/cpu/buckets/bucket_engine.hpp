// The bucket engine (`buckets` in the manifest): tiled dart throwing, with a SIMD broad phase on a uniform grid of
// quantized objects.
//
// A round draws candidates for the open slots, quantizes them and bins them by tile (`BinnedRounds`, or `FillRounds`).
// Each tile is then one sequential pass (`TilePass`) against the placed objects (`PlacedSet`), and the tiles run in
// parallel.
//
// Invariant: a pass places a candidate only when no earlier undecided candidate could conflict with it. Any other is
// deferred to the conflict resolver that ends the round. The broad phase answers only when rounding cannot matter, and
// leaves close calls to `rules::conflicts`. Each round therefore ends as the reference loop's does.
//
// It exists as the general CPU engine. Most candidates lose to a neighbour, and it rejects them in a few cache-resident
// loads, without grounding them or testing their exact shapes.
#pragma once

#include <memory>

#include "kernels/backend/engine.hpp"

namespace strew::cpu {

/// Takes any layer.
std::unique_ptr<Engine> make_bucket_engine(const rules::Layer& layer, const Tuning& tuning);

}  // namespace strew::cpu
