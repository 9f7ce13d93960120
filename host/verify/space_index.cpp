#include "host/verify/space_index.hpp"

#include <array>

namespace strew::verify {
namespace {

constexpr std::size_t kItemsInLeaf = 4;
constexpr std::array kCoordinates{&Point3::x, &Point3::y, &Point3::z};

}  // namespace

bool Box::meets_ray(Point3 from, Point3 way, double start) const {
  double end = model::kUnlimited;
  for (const auto axis : kCoordinates) {
    if (way.*axis == 0) {
      if (from.*axis < low.*axis || from.*axis > high.*axis) return false;
      continue;
    }
    const double one = (low.*axis - from.*axis) / way.*axis;
    const double other = (high.*axis - from.*axis) / way.*axis;
    start = std::max(start, std::min(one, other));
    end = std::min(end, std::max(one, other));
  }
  return start <= end;
}

SpaceIndex::SpaceIndex(std::span<const Box> items) {
  std::vector<Middle> middles;
  middles.reserve(items.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) middles.push_back({items[i].middle(), i});
  items_.reserve(items.size());
  nodes_.reserve(2 * (items.size() / kItemsInLeaf + 1));
  if (!items.empty()) add_node(items, middles);
}

void SpaceIndex::add_node(std::span<const Box> boxes, std::span<Middle> middles) {
  const std::size_t index = nodes_.size();
  nodes_.emplace_back();
  Node node;
  if (middles.size() <= kItemsInLeaf) {
    node.items.min = static_cast<std::uint32_t>(items_.size());
    for (const Middle& middle : middles) {
      items_.push_back(middle.item);
      node.box.add(boxes[middle.item]);
      node.earliest = std::min(node.earliest, middle.item);
    }
    node.items.max = static_cast<std::uint32_t>(items_.size());
  } else {
    Box spread;
    for (const Middle& middle : middles) spread.add({middle.at, middle.at});
    const auto axis = std::ranges::max(kCoordinates, {}, [&](auto one) { return spread.high.*one - spread.low.*one; });
    // The first half is of whole leaves, so that only one leaf of the tree is not full.
    const std::size_t half = (middles.size() / 2 + kItemsInLeaf - 1) / kItemsInLeaf * kItemsInLeaf;
    std::ranges::nth_element(middles, middles.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](const Middle& middle) { return middle.at.*axis; });
    for (const std::span<Middle> part : {middles.first(half), middles.subspan(half)}) {
      const std::size_t child = nodes_.size();
      add_node(boxes, part);
      node.box.add(nodes_[child].box);
      node.earliest = std::min(node.earliest, nodes_[child].earliest);
    }
  }
  node.next = static_cast<std::uint32_t>(nodes_.size());
  nodes_[index] = node;
}

}  // namespace strew::verify
