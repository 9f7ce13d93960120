#pragma once

#include "host/compile/scene_plan.hpp"
#include "kernels/backend/engine.hpp"

namespace strew::compile {

/// The placements that later layers could collide with, if those layers keep so close to fixed things that
/// it pays to leave the rest out of the index. Else nothing. A draw near the rest breaks an earlier rule anyway.
std::optional<std::vector<Placement>> few_in_the_way(const ScenePlan& plan, std::size_t index,
                                                     std::span<const Placement> placements);

}  // namespace strew::compile
