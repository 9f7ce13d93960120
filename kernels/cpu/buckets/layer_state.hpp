#pragma once

#include <memory>

#include "kernels/cpu/buckets/tile_pass.hpp"
#include "kernels/cpu/common/per_thread.hpp"

namespace strew::cpu {

/// What both kinds of round work on.
class LayerState {
 public:
  LayerState(const rules::Layer& layer, Atlas atlas, Tiling tiling)
      : placed_(layer, std::move(atlas), std::move(tiling)) {}

  const rules::Layer& layer() const { return placed_.layer(); }
  PlacedSet& placed() { return placed_; }
  TilePass& pass() { return passes_.local(placed_); }

  /// Settles the round's large candidates and those that the passes put off. Returns the winners.
  std::vector<rules::DrawnCandidate> settle(const std::vector<ExactCandidate>& large);

 private:
  PlacedSet placed_;
  PerThread<TilePass> passes_;
};

}  // namespace strew::cpu
