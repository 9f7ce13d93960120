// Shares out among the threads what is asked of the lazy world.
#pragma once

#include "host/world/lazy_world.hpp"

namespace strew::world {

class OnDemand {
 public:
  /// About the most that all the lazy worlds remember between them.
  static constexpr std::size_t kBytes = 12 << 20;

  OnDemand(const compile::ScenePlan& plan, const compile::EarlierLayers& earlier, const Dependencies& dependencies,
           std::uint64_t seed)
      : source_{&plan, &earlier, &dependencies, seed, &mutex_} {}

  /// Decides all the slots of a traceable layer's plan.
  Outcome solve(std::size_t index, const rules::Slots& slots);

  /// Adds to what has been found of each link its objects that are in reach of one of the boxes, in order of id.
  void find_bodies(std::span<const Link> links, std::span<const Box> boxes, std::span<FoundBodies> found);

  /// Frees the lazy worlds. Must be called when a layer becomes lasting.
  void forget() { worlds_.clear(); }

 private:
  template <typename Work>
  void share_out(std::size_t count, std::size_t per_turn, Work work);

  std::mutex mutex_;
  LazySource source_;
  std::vector<std::unique_ptr<LazyWorld>> worlds_;
};

}  // namespace strew::world
