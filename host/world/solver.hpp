// The tiled solver: domain decomposition with halos (ghost regions), for worlds too large to solve whole.
//
// Invariant: the slots whose homes are in a core get the outcomes that they have in the whole layer, however the layer
// is cut. A halo is never trusted: `halo_holds` proves it, or it is widened and the part is solved again. Memory and
// time therefore follow the size of a tile or a window, and not that of the world.
#pragma once

#include "host/solve/placer.hpp"
#include "host/world/costs.hpp"
#include "host/world/on_demand.hpp"

namespace strew::world {

/// Solves any part of any layer of one seed's world, and first whatever that part needs of the earlier layers.
/// Boxes of *homes* are as `compile::Locality` has them, and mean nothing to a global layer.
class Solver {
 public:
  Solver(const compile::ScenePlan& plan, Placer& placer, std::uint64_t seed, std::uint32_t retry, const Tuning& tuning);

  /// What a GPU has placed is left on it. The outcome is right for the slots whose homes are in the core. The other
  /// slots are the halo.
  Solved solve(std::size_t index, const Box& core, const RoundListener& on_round = {});

  /// Like `solve`, but gives nothing if a halo had to be widened: then `cost` has changed.
  std::optional<Solved> try_to_solve(std::size_t index, const Box& core, const RoundListener& on_round);

  /// Keeps a solved part for later layers, which spares solving it again.
  void keep(std::size_t index, Solved& solved, const Box& core);

  /// Forgets all that can be solved again in parts.
  void forget_parts() { forget_parts_from(0); }

  /// The plan of the slots that can draw at a point.
  compile::LayerPlan plan_about(std::size_t index, rules::Position point);

  /// The layer's `plan_rules`, with its reach maps. It solves only the layers that those depend on.
  compile::LayerPlan plan_reach(std::size_t index);

  /// The homes of all slots whose pivots or draws can lie in the box.
  Box homes_reaching(std::size_t index, const Box& box) const;

  /// The core that spares the later local layers, in this window, from solving this one again.
  Box core_for_later(std::size_t index, const Box& window) const;

  /// What `solve` will take. Its `solving` includes what it has to solve and keep of earlier local layers.
  Cost cost(std::size_t index, const Box& core, Backend backend) const;

  /// The memory of what is kept for good.
  std::size_t bytes() const { return earlier_.bytes(); }

  /// How far beyond a core a layer is solved at present.
  std::int64_t halo(std::size_t index, const Box& core) const;

 private:
  const compile::Locality& locality(std::size_t index) const { return plan_->localities()[index]; }
  std::int64_t spread(std::size_t index) const;
  double reach(std::size_t index, double outer) const;
  bool is_sparse(std::size_t index, const Box& core) const;
  Cost own_cost(std::size_t index, const Box& core, Way way, Backend backend) const;
  Box home_bounds(std::size_t index) const;
  Box homes_for(std::size_t index, const Box& core, Way way) const;
  Box draws_of(std::size_t index, const Box& homes) const;
  Way cheapest_way(std::size_t index, const Box& core) const;
  Way way_for(std::size_t index, const Box& core) const;
  Way way_when_needed(std::size_t index, const Box& core) const;
  void add_needs(std::size_t index, const Box& core, Way way, std::vector<Box>& needs) const;
  std::vector<Box> needs_of(std::size_t index, const Box& core, Way way) const;
  bool provide(std::size_t index, const Box& core, Way way);
  std::optional<Solved> solve_and_prove(std::size_t index, const Box& core, Way way, const RoundListener& on_round);
  void forget_parts_from(std::size_t first);

  const compile::ScenePlan* plan_;
  Placer* placer_;
  std::uint64_t seed_;
  std::optional<Way> forced_way_;
  compile::EarlierLayers earlier_;
  Dependencies dependencies_;
  OnDemand on_demand_;
  mutable std::vector<std::optional<std::pair<Box, Way>>> ways_;  // By layer: the last core that one was chosen for.
  std::vector<Box> kept_;         // By layer: every object with its pivot in here is in `earlier_`.
  std::vector<bool> needs_halo_;  // By layer: a proof without a halo has failed, however sparse the layer is.
  std::vector<double> widening_;  // By layer, a factor on the halo. It grows when a proof fails, and never shrinks.
};

}  // namespace strew::world
