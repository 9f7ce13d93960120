#include "kernels/cpu/buckets/atlas.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/backend/draw_boxes.hpp"

namespace strew::cpu {
namespace {

constexpr std::uint32_t kNone = ~0U;

/// Boxes that cover more of their bounds than this are close enough as they are.
constexpr double kDenseCover = 0.6;

/// Union-find, with path halving. The smallest member stands for its set.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

  std::uint32_t find(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

/// Joins all boxes that overlap, by way of a spatial hash. A bucket whose chain grows long is joined whole.
DisjointSets connect(std::span<const Box> boxes) {
  constexpr std::uint32_t kLongestChain = 12;
  struct Link {
    std::uint32_t box = 0;
    std::uint32_t next = kNone;
    std::uint32_t length = 0;
  };
  double squared_sides = 0;
  for (const Box& box : boxes) {
    const auto side = static_cast<double>(is_empty(box) ? 0 : std::max(box.high.x - box.low.x, box.high.y - box.low.y));
    squared_sides += side * side;
  }
  const int shift = std::ilogb(std::sqrt(squared_sides / static_cast<double>(boxes.size())) + 1) + 2;
  const rules::HashTable table = rules::table_for({}, 3 * boxes.size());
  std::vector<std::uint32_t> heads(table.size(), kNone);
  std::vector<Link> links;
  DisjointSets sets(boxes.size());
  const auto enter = [&](std::uint32_t box, std::uint32_t& head) {
    const std::uint32_t length = head == kNone ? 0 : links[head].length;
    for (std::uint32_t link = head; link != kNone; link = length > kLongestChain ? kNone : links[link].next) {
      if (length >= kLongestChain || !is_empty(overlap(boxes[box], boxes[links[link].box])))
        sets.join(box, links[link].box);
    }
    links.push_back({box, std::exchange(head, static_cast<std::uint32_t>(links.size())), length + 1});
  };
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    for (std::int64_t row = boxes[i].low.y >> shift; row <= boxes[i].high.y >> shift; ++row) {
      for (std::int64_t column = boxes[i].low.x >> shift; column <= boxes[i].high.x >> shift; ++column)
        enter(i, heads[table.bucket(static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(row), shift)]);
    }
  }
  return sets;
}

double area_in(std::span<const Box> boxes) {
  return std::transform_reduce(boxes.begin(), boxes.end(), 0.0, std::plus(), area_of);
}

}  // namespace

Atlas::Atlas(const rules::Layer& layer) {
  if (draws_from_zone(layer.slots) || !layer.pair_constraint.applies()) return;
  boxes_.assign(layer.slots.anchors.size, kNoBox);
  for_each_draw_box(layer, [&](const Box& box, std::uint32_t anchor) {
    if (anchor == rules::kNoAnchor) {
      boxes_.push_back(box);
    } else {
      boxes_[anchor] = rules::merged(boxes_[anchor], box);
    }
  });
  if (layer.slots.anchors.size > 1) pack(rules::ticks_beyond(1.01F * layer.hash.largest_radius) + 64);
}

/// Finds the islands of overlapping boxes, and packs them. No two objects conflict unless their boxes overlap once
/// grown by `pad`.
void Atlas::pack(std::int64_t pad) {
  std::vector<Box> islands(boxes_.size());
  std::ranges::transform(boxes_, islands.begin(), [&](const Box& box) { return grown(box, pad); });
  const double bounds = area_of(std::reduce(islands.begin(), islands.end(), kNoBox, rules::merged));
  if (area_in(islands) >= kDenseCover * bounds) return;
  DisjointSets sets = connect(islands);
  std::vector<std::uint32_t> roots;
  for (std::uint32_t i = 0; i < islands.size(); ++i) {
    if (const std::uint32_t root = sets.find(i); root != i) {
      islands[root] = rules::merged(islands[root], std::exchange(islands[i], kNoBox));
    } else if (!is_empty(islands[i])) {
      roots.push_back(i);
    }
  }
  const double area = area_in(islands);
  if (area >= kDenseCover * bounds) return;

  // Shelf packing, the tallest island first. Islands of one height stay in order of slot.
  const auto size_of = [&](std::uint32_t i) { return islands[i].high - islands[i].low + rules::Position{1, 1}; };
  std::ranges::stable_sort(roots, std::greater(), [&](std::uint32_t i) { return size_of(i).y; });
  const auto width = static_cast<std::int64_t>(std::sqrt(area) * rules::kTicksPerUnit);
  shifts_.resize(boxes_.size());
  rules::Position next;
  std::int64_t shelf_top = 0;
  for (const std::uint32_t root : roots) {
    if (next.x > width) next = {0, shelf_top};
    shifts_[root] = next - islands[root].low;
    shelf_top = std::max(shelf_top, next.y + size_of(root).y);
    next.x += size_of(root).x;
  }
  for (std::uint32_t i = 0; i < shifts_.size(); ++i) shifts_[i] = shifts_[sets.find(i)];
  boxes_.clear();
  for (const std::uint32_t root : roots)
    boxes_.push_back({islands[root].low + shifts_[root], islands[root].high + shifts_[root]});
  area_ = area;
}

}  // namespace strew::cpu
