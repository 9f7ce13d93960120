// The state that `BinnedRounds` and `FillRounds` share, and the step that ends each of their rounds.
#pragma once

#include <memory>

#include "kernels/cpu/buckets/tile_pass.hpp"
#include "kernels/cpu/common/per_thread.hpp"

namespace strew::cpu {

/// The placed set, and each thread's tile pass.
class LayerState {
 public:
  LayerState(const rules::Layer& layer, Atlas atlas, Tiling tiling)
      : placed_(layer, std::move(atlas), std::move(tiling)) {}

  const rules::Layer& layer() const { return placed_.layer(); }
  PlacedSet& placed() { return placed_; }
  TilePass& pass() { return passes_.local(placed_); }

  /// Resolves the round's large candidates and the candidates that the passes deferred. Places and returns the winners.
  std::vector<rules::DrawnCandidate> settle(const std::vector<ExactCandidate>& large);

 private:
  PlacedSet placed_;
  PerThread<TilePass> passes_;
};

}  // namespace strew::cpu
