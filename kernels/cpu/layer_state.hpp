#pragma once

#include <memory>

#include "kernels/cpu/tile_pass.hpp"
#include "kernels/parallel.hpp"

namespace strew::cpu {

/// One value for each thread, made when that thread first asks.
template <typename T>
class PerThread {
 public:
  template <typename... Arguments>
  T& local(Arguments&... arguments) {
    std::unique_ptr<T>& value = values_[thread_index()];
    if (!value) value = std::make_unique<T>(arguments...);
    return *value;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (const std::unique_ptr<T>& value : values_) {
      if (value) visit(*value);
    }
  }

 private:
  std::vector<std::unique_ptr<T>> values_{thread_count()};
};

/// What both kinds of round work on.
class LayerState {
 public:
  LayerState(const rules::Layer& layer, Tiling tiling) : placed_(layer, std::move(tiling)) {}

  const rules::Layer& layer() const { return placed_.layer(); }
  PlacedSet& placed() { return placed_; }
  TilePass& pass() { return passes_.local(placed_); }

  /// Settles, in order, the given candidates and those that the passes put off. Returns the winners.
  std::vector<rules::Candidate> settle(std::vector<rules::Candidate> candidates, std::uint32_t attempt);

 private:
  PlacedSet placed_;
  PerThread<TilePass> passes_;
};

}  // namespace strew::cpu
