#include "host/compile/trees.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace strew::compile {
namespace {

constexpr std::size_t kLeafItems = 4;

struct Coded {
  std::uint64_t code = 0;
  std::uint32_t index = 0;
};

/// Moves bit i of the low 32 to bit 2i.
std::uint64_t spread(std::uint64_t bits) {
  bits = (bits | (bits << 16)) & 0x0000FFFF0000FFFF;
  bits = (bits | (bits << 8)) & 0x00FF00FF00FF00FF;
  bits = (bits | (bits << 4)) & 0x0F0F0F0F0F0F0F0F;
  bits = (bits | (bits << 2)) & 0x3333333333333333;
  return (bits | (bits << 1)) & 0x5555555555555555;
}

std::vector<Coded> along_curve(const std::vector<rules::Box>& boxes) {
  rules::Box all = boxes.front();
  for (const rules::Box& box : boxes) all = rules::merged(all, box);
  const auto extent = static_cast<std::uint64_t>(std::max(all.high.x - all.low.x, all.high.y - all.low.y));
  const int shift = std::max(static_cast<int>(std::bit_width(2 * extent)) - 32, 0);
  std::vector<Coded> coded(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    const auto twice_middle = rules::convert<std::uint64_t>((boxes[i].low - all.low) + (boxes[i].high - all.low));
    coded[i] = {spread(twice_middle.x >> shift) | (spread(twice_middle.y >> shift) << 1), i};
  }
  std::ranges::stable_sort(coded, {}, &Coded::code);
  return coded;
}

rules::Box add_subtree(const std::vector<rules::Box>& boxes, std::span<const Coded> items, TreeLayout& layout) {
  const std::size_t at = layout.nodes.size();
  layout.nodes.emplace_back();
  rules::TreeNode node{.box = boxes[items[0].index], .first = static_cast<std::uint32_t>(layout.order.size())};
  if (items.size() <= kLeafItems) {
    for (const Coded& item : items) {
      node.box = rules::merged(node.box, boxes[item.index]);
      layout.order.push_back(item.index);
      ++node.count;
    }
  } else {
    std::size_t split = items.size() / 2;
    if (const std::uint64_t bit = std::bit_floor(items.front().code ^ items.back().code); bit != 0) {
      const auto upper = std::ranges::partition_point(items, [&](const Coded& item) { return (item.code & bit) == 0; });
      split = static_cast<std::size_t>(upper - items.begin());
    }
    node.box = add_subtree(boxes, items.first(split), layout);
    node.box = rules::merged(node.box, add_subtree(boxes, items.subspan(split), layout));
  }
  node.skip = static_cast<std::uint32_t>(layout.nodes.size());
  layout.nodes[at] = node;
  return node.box;
}

}  // namespace

TreeLayout lay_out_tree(const std::vector<rules::Box>& boxes) {
  TreeLayout layout;
  if (!boxes.empty()) add_subtree(boxes, along_curve(boxes), layout);
  return layout;
}

}  // namespace strew::compile
