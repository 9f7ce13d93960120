// A tree of boxes in three dimensions.
#pragma once

#include <cstdint>
#include <span>

#include "host/model/point3.hpp"

namespace strew::verify {

using model::Point3;

struct Box {
  Point3 low{model::kUnlimited, model::kUnlimited, model::kUnlimited};
  Point3 high{-model::kUnlimited, -model::kUnlimited, -model::kUnlimited};

  static Box about(Point3 point, double reach) { return Box{point, point}.grown(reach); }

  static Box of(std::span<const Point3> points) {
    Box box;
    for (const Point3 point : points) box.add({point, point});
    return box;
  }

  Box grown(double by) const { return {low - Point3{by, by, by}, high + Point3{by, by, by}}; }
  Point3 middle() const { return (low + high) * 0.5; }

  void add(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)};
  }

  bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }

  /// True if `from + way * t` is in the box for some `t` over `start`.
  bool meets_ray(Point3 from, Point3 way, double start) const;
};

/// A bounding volume hierarchy, cut at the median of its longest side.
class SpaceIndex {
 public:
  SpaceIndex() = default;
  explicit SpaceIndex(std::span<const Box> items);

  Box bounds() const { return nodes_.empty() ? Box() : nodes_[0].box; }

  /// True if `test` accepts the index of an item before `end`. It meets at least those whose boxes `meets` accepts,
  /// which must accept any larger box too.
  template <typename Meets, typename Test>
  bool any_where(Meets meets, Test test, std::size_t end = ~std::size_t{0}) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      if (node.earliest >= end || !meets(node.box)) {
        i = node.next;
        continue;
      }
      for (std::uint32_t item = node.items.min; item < node.items.max; ++item) {
        if (items_[item] < end && test(std::size_t{items_[item]})) return true;
      }
      ++i;
    }
    return false;
  }

  template <typename Test>
  bool any(const Box& query, Test test, std::size_t end = ~std::size_t{0}) const {
    return any_where([&](const Box& box) { return box.meets(query); }, test, end);
  }

 private:
  /// Each node is followed by all that are under it.
  struct Node {
    Box box;
    model::Range<std::uint32_t> items;  // In `items_`, without the last. Empty but for a leaf.
    std::uint32_t next = 0;             // The first node that is not under this one.
    std::uint32_t earliest = ~0U;       // The lowest index among the items under it.
  };

  struct Middle {
    Point3 at;
    std::uint32_t item = 0;
  };

  void add_node(std::span<const Box> boxes, std::span<Middle> middles);

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> items_;
};

}  // namespace strew::verify
