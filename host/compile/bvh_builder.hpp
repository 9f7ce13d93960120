#pragma once

#include "host/compile/arena.hpp"
#include "host/compile/entrances.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/geometry/bvh.hpp"

namespace strew::compile {

/// Linear BVH: boxes in order along a Morton curve, and the hierarchy that splitting the curve gives (Lauterbach and
/// others, "Fast BVH construction on GPUs", 2009). Threads share the work on a large BVH, and ask for boxes side by
/// side.
class MortonOrder {
 public:
  using BoxAt = std::function<rules::Box(std::size_t)>;

  struct Stop {
    std::uint64_t code = 0;
    std::uint32_t index = 0;
  };

  static constexpr std::size_t kTask = 8192;

  MortonOrder(std::size_t count, const BoxAt& box_at);

  /// Which box comes i-th.
  std::uint32_t operator[](std::size_t i) const { return stops_[i].index; }

  /// `box_along(i)` is the i-th box along the curve.
  PageBuffer<rules::BvhNode> nodes(const BoxAt& box_along) const;

 private:
  PageBuffer<Stop> stops_;
};

/// A BVH of `item_at(i)` for each i below `count`. `place_of(i)` says roughly where the item is, without making it.
template <typename ItemAt, typename BoxOf>
auto build_bvh(Arena& arena, std::size_t count, const MortonOrder::BoxAt& place_of, ItemAt item_at, BoxOf box_of) {
  using Item = std::invoke_result_t<ItemAt, std::size_t>;
  if (count == 0) return rules::Bvh<Item>();
  const MortonOrder order(count, place_of);
  PageBuffer<Item> items(count);
  parallel_chunks(count, MortonOrder::kTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) items[i] = item_at(order[i]);
  });
  const MortonOrder::BoxAt box_along = [&](std::size_t i) { return box_of(items[i]); };
  const rules::Span<rules::BvhNode> nodes = arena.keep(order.nodes(box_along));
  const rules::Entrances entrances = find_entrances(arena, nodes, box_along);
  return rules::Bvh<Item>{nodes, arena.keep(std::move(items)), entrances};
}

template <typename Item, typename BoxOf>
rules::Bvh<Item> build_bvh(Arena& arena, const std::vector<Item>& items, BoxOf box_of) {
  return build_bvh(
      arena, items.size(), [&](std::size_t i) { return box_of(items[i]); }, [&](std::size_t i) { return items[i]; },
      box_of);
}

}  // namespace strew::compile
