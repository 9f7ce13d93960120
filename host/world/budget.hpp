#pragma once

#include "host/world/solver.hpp"

namespace strew::world {

/// Decides what fits in a job's memory.
class Budget {
 public:
  /// `asked` is the cap, or 0 for most of what is free.
  Budget(const compile::ScenePlan& plan, Placer& placer, std::uint64_t asked, const Tuning& tuning)
      : plan_(&plan),
        placer_(&placer),
        asked_(asked),
        usual_max_slots_(tuning.max_part_slots),
        max_slots_(usual_max_slots_) {}

  /// The bytes to work in. The machine is asked once, and not at all for a need that is plainly small.
  double bytes_for(double need);

  /// Throws InputError for the first global layer that cannot fit.
  void check_global_layers(const Solver& solver);

  /// Whether a local layer with this core is to be solved in one piece. A piece that is all halo is not worth cutting,
  /// and throws InputError if even that is too much.
  bool will_do(const Solver& solver, std::size_t index, const Box& core, bool all_halo);

  /// Whether the layer's objects in the core can stay in memory for the later layers.
  bool can_keep(const Solver& solver, std::size_t index, const Box& core);

  /// Lowers the limit on a part's slots, after the GPU has run out of memory for this many.
  void halve(double slots) { max_slots_ = std::min(max_slots_, slots / 2); }

  /// Takes back all halving, since the next layer's slots may take less, or the GPU has more room.
  void restore() { max_slots_ = usual_max_slots_; }

 private:
  [[noreturn]] void reject(std::size_t index, double need, const char* why);

  const compile::ScenePlan* plan_;
  Placer* placer_;
  std::uint64_t asked_;
  double usual_max_slots_;
  double max_slots_;
  double bytes_ = 0;
};

}  // namespace strew::world
