#pragma once

#include "host/compile/arena.hpp"
#include "kernels/rules/box_tree.hpp"

namespace strew::compile {

struct TreeLayout {
  std::vector<rules::TreeNode> nodes;
  std::vector<std::uint32_t> order;  // The boxes as the leaves hold them.
};

/// Splits along a Morton curve (Lauterbach and others, "Fast BVH construction on GPUs", 2009).
TreeLayout lay_out_tree(const std::vector<rules::Box>& boxes);

template <typename Item, typename BoxOf>
rules::Tree<Item> build_tree(Arena& arena, const std::vector<Item>& items, BoxOf box_of) {
  std::vector<rules::Box> boxes;
  boxes.reserve(items.size());
  for (const Item& item : items) boxes.push_back(box_of(item));
  TreeLayout layout = lay_out_tree(boxes);
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const std::uint32_t index : layout.order) ordered.push_back(items[index]);
  return {arena.keep(std::move(layout.nodes)), arena.keep(std::move(ordered))};
}

}  // namespace strew::compile
