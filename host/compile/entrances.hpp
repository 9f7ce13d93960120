// The grid by which short searches enter a BVH.
#pragma once

#include <functional>

#include "host/compile/arena.hpp"
#include "kernels/geometry/bvh.hpp"

namespace strew::compile {

/// `box_of(i)` is the box of the BVH's i-th item.
rules::Entrances find_entrances(Arena& arena, rules::Span<rules::BvhNode> nodes,
                                const std::function<rules::Box(std::size_t)>& box_of);

}  // namespace strew::compile
