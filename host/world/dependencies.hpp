// Which earlier layers each layer meets, and which of those can be found on demand.
#pragma once

#include "host/compile/earlier_layers.hpp"

namespace strew::world {

/// An earlier layer whose objects can matter to a draw.
struct Link {
  std::size_t layer = 0;
  std::int64_t reach = 0;  // From the draw to the furthest such pivot, in ticks.
};

class Dependencies {
 public:
  Dependencies(const compile::ScenePlan& plan, const compile::EarlierLayers& earlier)
      : plan_(&plan), earlier_(&earlier), links_(plan.localities().size()), traceable_(links_.size()) {}

  /// The earlier layers that this one meets, in order.
  const std::vector<Link>& links(std::size_t index) const;

  /// True for a layer of cells that meets no local layer but lasting and traceable ones.
  bool is_traceable(std::size_t index) const;

  /// The layer's links that are traceable and not lasting. A layer's ancestors are left out, since it needs more of
  /// them than their bodies.
  std::vector<Link> traced_links(std::size_t index) const;

  /// The global layers that have to be solved before this layer's links can be traced.
  std::vector<std::size_t> globals_behind(std::size_t index) const;

  /// Must be called once a layer has become lasting.
  void refresh() { std::ranges::fill(traceable_, std::nullopt); }

 private:
  bool is_ancestor(std::size_t earlier, std::size_t index) const;

  const compile::ScenePlan* plan_;
  const compile::EarlierLayers* earlier_;
  mutable std::vector<std::optional<std::vector<Link>>> links_;  // By layer, filled on first use.
  mutable std::vector<std::optional<bool>> traceable_;
};

}  // namespace strew::world
