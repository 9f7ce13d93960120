// Makes a reach map: a quadtree that is fine only near blockers, and the widest paths through its floors.
#pragma once

#include "host/compile/arena.hpp"
#include "host/compile/reach/square_judge.hpp"

namespace strew::compile {

struct MappedReach {
  rules::ReachMap map;
  bool target_has_floor = false;
};

/// The map covers `domain`. Throws InputError, which names the layer, if it would be too large.
MappedReach map_reach(Arena& arena, const ReachProblem& problem, const model::Bounds& domain,
                      const model::Layer& layer);

/// Calls `visit(leaf, box)` for the leaves that a look-up in `within` can find, until it returns true.
void for_each_leaf(const rules::ReachMap& map, const Box& within,
                   const std::function<bool(const rules::ReachSquare&, const Box&)>& visit);

}  // namespace strew::compile
