// A layer's `reach`: how its objects walk, what the ground puts in their way, and the maps for one seed's scenery.
#pragma once

#include <mutex>

#include "host/compile/earlier_layers.hpp"
#include "host/compile/reach/reach_map.hpp"
#include "kernels/rules/square_bounds.hpp"

namespace strew::compile {

class ReachPlan {
 public:
  /// `compiled` has its footprints and its ground.
  ReachPlan(const ScenePlan& plan, std::size_t index, const rules::Layer& compiled);

  /// It has no maps.
  const rules::ReachRule& rule() const { return rule_; }

  /// The maps, which the arena then shares. None while a layer that they depend on has not been placed. Throws
  /// InputError if the target is on no floor. Threads may call this at once.
  rules::Span<rules::ReachMap> maps(const EarlierLayers& earlier, Arena& arena) const;

  std::size_t bytes() const;

 private:
  struct Maps {
    std::vector<rules::Body> targets;
    std::vector<rules::Body> scenery;
    Arena arena{};
    rules::Span<rules::ReachMap> maps{};
  };

  void list_walkers(const rules::Footprints& footprints);
  ReachTarget target_among(Arena& arena, std::span<const rules::Body> bodies) const;
  std::vector<rules::Blocker> all_blockers(std::size_t map, std::span<const rules::Body> scenery) const;
  void make(Maps& made) const;

  const ScenePlan* plan_;
  std::size_t index_;
  const model::Layer* layer_;
  Arena arena_;
  rules::Layer on_any_floor_;
  rules::ReachRule rule_;
  model::Bounds domain_;
  std::vector<rules::Gait> gaits_;  // By map.
  std::unique_ptr<const WalkableGround> ground_;
  std::vector<std::vector<rules::Blocker>> of_ground_;  // By map.

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Maps> last_;  // Most scenes have the same scenery for every seed.
};

/// What the maps make of every draw in a box.
rules::Known judge_reach(const rules::ReachRule& rule, const Box& box);

}  // namespace strew::compile
