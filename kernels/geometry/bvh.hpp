// The bounding volume hierarchy (BVH) that indexes everything static, and its stackless traversal.
#pragma once

#include "kernels/geometry/position.hpp"

namespace strew::rules {

/// Nodes lie in depth-first order. A leaf has items; any other node is followed by its children.
struct BvhNode {
  Box box;
  std::uint32_t skip = 0;  // The next node that is not below this one, where a traversal goes if it misses `box`.
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// The nodes from `first` to before `end`. A traversal may start at any node, since it never has to go back up.
struct NodeRun {
  std::uint32_t first = ~0U;
  std::uint32_t end = 0;
};

/// A grid of entry points into a BVH. It spares a short search the descent from the root, which is most of its time.
struct Entrances {
  Span<NodeRun> squares;  // Over the root's box, by rows. Each run holds every leaf with an item that meets the square.
  std::uint32_t columns = 0;
  int shift = 0;  // A square is 2^shift ticks wide.

  /// The columns and rows of the squares that `box` meets. `root` is the box of the BVH's root.
  STREW_HOST_DEVICE Box squares_of(const Box& box, const Box& root) const {
    return {
        {max<std::int64_t>(box.low.x - root.low.x, 0) >> shift, max<std::int64_t>(box.low.y - root.low.y, 0) >> shift},
        {(min(box.high.x, root.high.x) - root.low.x) >> shift, (min(box.high.y, root.high.y) - root.low.y) >> shift}};
  }
};

template <typename Item>
struct Bvh {
  Span<BvhNode> nodes;
  Span<Item> items;
  Entrances entrances;  // Empty in a small tree.
};

/// A run of nodes that holds every leaf with an item within `reach` ticks of `at`.
template <typename Item>
STREW_INLINE NodeRun nodes_about(const Bvh<Item>& bvh, Position at, std::int64_t reach) {
  const Entrances& entrances = bvh.entrances;
  if (entrances.squares.empty() || (reach >> entrances.shift) > 1) return {0, bvh.nodes.size};
  const Box squares = entrances.squares_of(box_about(at, max<std::int64_t>(reach, 0)), bvh.nodes[0].box);
  NodeRun run;
  for (std::int64_t row = squares.low.y; row <= squares.high.y; ++row) {
    for (std::int64_t column = squares.low.x; column <= squares.high.x; ++column) {
      const NodeRun own = entrances.squares[static_cast<std::uint32_t>(row * entrances.columns + column)];
      run = {min(run.first, own.first), max(run.end, own.end)};
    }
  }
  return run;
}

/// The invariant of a node: a leaf's items exist, and any other node's box holds the box of each child.
template <typename Item>
STREW_HOST_DEVICE bool is_well_formed(const Bvh<Item>& bvh, std::uint32_t index) {
  const BvhNode& node = bvh.nodes[index];
  if (node.skip <= index || node.skip > bvh.nodes.size) return false;
  if (node.count > 0) return node.skip == index + 1 && node.first + node.count <= bvh.items.size;
  for (std::uint32_t child = index + 1; child < node.skip; child = bvh.nodes[child].skip) {
    const BvhNode& below = bvh.nodes[child];
    if (below.skip <= child || !holds(node.box, below.box.low) || !holds(node.box, below.box.high)) return false;
  }
  return true;
}

STREW_HOST_DEVICE bool box_in_reach(const Box& box, Position at, std::int64_t reach) {
  const std::int64_t dx = max(box.low.x - at.x, at.x - box.high.x);
  const std::int64_t dy = max(box.low.y - at.y, at.y - box.high.y);
  // The last test cuts the square's corners off: 1.5 is safely over sqrt(2).
  return max(dx, dy) <= reach && dx + dy <= reach + reach / 2;
}

/// True if `test` accepts an item. `test` is offered at least every item whose box is within `reach` ticks of `at`, and
/// may shrink `reach` as it goes.
template <typename Item, typename Test>
STREW_HOST_DEVICE bool any_item(const Bvh<Item>& bvh, Position at, const std::int64_t& reach, Test test) {
  const NodeRun run = nodes_about(bvh, at, reach);
  for (std::uint32_t index = run.first; index < run.end;) {
    const BvhNode& node = bvh.nodes[index];
    if (!box_in_reach(node.box, at, reach)) {
      index = node.skip;
      continue;
    }
    assert(is_well_formed(bvh, index));
    STREW_ROLLED
    for (std::uint32_t i = 0; i < node.count; ++i) {
      if (test(bvh.items[node.first + i])) return true;
    }
    ++index;
  }
  return false;
}

/// As `any_item`, for a slow `test` of only the items that are `wanted`, which must not depend on what `test` has done.
/// On the device those items are gathered first, so that the lanes of a warp reach `test` together.
template <typename Item, typename Wanted, typename Test>
STREW_HOST_DEVICE bool any_wanted_item(const Bvh<Item>& bvh, Position at, std::int64_t reach, Wanted wanted,
                                       Test test) {
#ifdef __CUDA_ARCH__
  constexpr std::uint32_t kAtOnce = 32;
  NodeRun run = nodes_about(bvh, at, reach);
  for (std::uint32_t next = 0, end = 0; next < end || run.first < run.end;) {
    Array<std::uint32_t, kAtOnce> gathered;
    std::uint32_t count = 0;
    while (count < kAtOnce && (next < end || run.first < run.end)) {
      if (next == end) {
        const BvhNode* node = nullptr;
        std::uint32_t items_met = 0;
        do {
          node = &bvh.nodes[run.first];
          const bool met = box_in_reach(node->box, at, reach);
          run.first = met ? run.first + 1 : node->skip;
          items_met = met ? node->count : 0;
        } while (items_met == 0 && run.first < run.end);
        next = node->first;
        end = next + items_met;
      }
      for (; next < end && count < kAtOnce; ++next) {
        if (wanted(bvh.items[next])) gathered[count++] = next;
      }
    }
    for (std::uint32_t i = 0; i < count; ++i) {
      if (test(bvh.items[gathered[i]])) return true;
    }
  }
  return false;
#else
  return any_item(bvh, at, reach, [&](const Item& item) { return wanted(item) && test(item); });
#endif
}

}  // namespace strew::rules
