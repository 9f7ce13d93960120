#pragma once

#include "host/compile/arena.hpp"
#include "host/compile/entrances.hpp"
#include "kernels/parallel.hpp"
#include "kernels/rules/box_tree.hpp"

namespace strew::compile {

/// Boxes in order along a Morton curve, and the tree that splitting it gives (Lauterbach and others, "Fast BVH
/// construction on GPUs", 2009). Threads share the work on a large one, and ask for boxes side by side.
class Curve {
 public:
  using BoxAt = std::function<rules::Box(std::size_t)>;

  struct Stop {
    std::uint64_t code = 0;
    std::uint32_t index = 0;
  };

  static constexpr std::size_t kTask = 8192;

  Curve(std::size_t count, const BoxAt& box_at);

  /// Which box comes i-th.
  std::uint32_t operator[](std::size_t i) const { return stops_[i].index; }

  /// `box_along(i)` is that of the i-th along the curve.
  PageBuffer<rules::TreeNode> nodes(const BoxAt& box_along) const;

 private:
  PageBuffer<Stop> stops_;
};

/// Of `item_at(i)` for each i below `count`. `place_of(i)` says roughly where that is, without having to make it.
template <typename ItemAt, typename BoxOf>
auto build_tree(Arena& arena, std::size_t count, const Curve::BoxAt& place_of, ItemAt item_at, BoxOf box_of) {
  using Item = std::invoke_result_t<ItemAt, std::size_t>;
  if (count == 0) return rules::Tree<Item>();
  const Curve curve(count, place_of);
  PageBuffer<Item> items(count);
  parallel_chunks(count, Curve::kTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) items[i] = item_at(curve[i]);
  });
  const Curve::BoxAt box_along = [&](std::size_t i) { return box_of(items[i]); };
  const rules::Span<rules::TreeNode> nodes = arena.keep(curve.nodes(box_along));
  const rules::Entrances entrances = find_entrances(arena, nodes, box_along);
  return rules::Tree<Item>{nodes, arena.keep(std::move(items)), entrances};
}

template <typename Item, typename BoxOf>
rules::Tree<Item> build_tree(Arena& arena, const std::vector<Item>& items, BoxOf box_of) {
  return build_tree(
      arena, items.size(), [&](std::size_t i) { return box_of(items[i]); }, [&](std::size_t i) { return items[i]; },
      box_of);
}

}  // namespace strew::compile
