// The grid by which short searches enter a tree.
#pragma once

#include <functional>

#include "host/compile/arena.hpp"
#include "kernels/geometry/bvh.hpp"

namespace strew::compile {

/// `box_of(i)` is that of the tree's i-th item.
rules::Entrances find_entrances(Arena& arena, rules::Span<rules::BvhNode> nodes,
                                const std::function<rules::Box(std::size_t)>& box_of);

}  // namespace strew::compile
