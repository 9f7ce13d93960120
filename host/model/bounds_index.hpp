#pragma once

#include <bit>
#include <cstdint>
#include <functional>

#include "host/model/geometry.hpp"

namespace strew::model {

/// A packed R-tree over rectangles, cut as a k-d tree is, so that no layout of small ones makes its nodes overlap.
class BoundsIndex {
 public:
  /// On level 0 `target` is an item; above, it is the first of up to `kFanOut` entries on the level below.
  struct Entry {
    Bounds bounds;
    double reach = 0;  // How far beyond the bounds any item extends. Only `any_near` heeds it.
    std::uint32_t target = 0;
    std::uint32_t earliest = 0;  // The lowest index among the entry's items.
  };

  /// The items before `end` that come nearer than `distance` to a point. Below 0, they must reach past it.
  struct Near {
    Point at;
    double distance = 0;
    bool with_reach = true;
    std::size_t end = ~std::size_t{0};
  };

  BoundsIndex() = default;
  explicit BoundsIndex(const std::vector<Bounds>& items);
  explicit BoundsIndex(std::vector<Entry> entries);

  /// True if `test` accepts the index of a rectangle that meets `query`.
  template <typename Test>
  bool any(const Bounds& query, Test test) const {
    const auto meets = [&](const Entry& entry) {
      const Point gap = gap_between(entry.bounds, query);
      return std::max(gap.x, gap.y) <= 0;
    };
    return !levels_.empty() && search(levels_.size() - 1, 0, meets, test);
  }

  template <typename Test>
  bool any_near(const Near& near, Test test) const {
    const auto meets = [&](const Entry& entry) {
      constexpr double kRounding = 1 + 1e-12;
      const double limit = std::max(near.distance + (near.with_reach ? entry.reach : 0), 0.0);
      return square_to(entry.bounds, near.at) < limit * limit * kRounding && entry.earliest < near.end;
    };
    return !levels_.empty() && search(levels_.size() - 1, 0, meets, test);
  }

  /// Calls `visit(index)` on rectangles near the point, roughly the nearest first. `visit` returns how far off a
  /// rectangle may be and still matter, which starts as `reach`.
  void visit_nearest(Point point, double reach, const std::function<double(std::size_t)>& visit) const {
    if (!levels_.empty()) descend(levels_.size() - 1, 0, point, reach, visit);
  }

 private:
  static constexpr std::size_t kFanOut = 8;

  /// The gap is negative along an axis where the rectangles overlap.
  static Point gap_between(const Bounds& a, const Bounds& b) {
    return {std::max(a.low.x - b.high.x, b.low.x - a.high.x), std::max(a.low.y - b.high.y, b.low.y - a.high.y)};
  }

  static double square_to(const Bounds& bounds, Point point) {
    const double across = std::min(std::max(point.x, bounds.low.x), bounds.high.x) - point.x;
    const double down = std::min(std::max(point.y, bounds.low.y), bounds.high.y) - point.y;
    return across * across + down * down;
  }

  void descend(std::size_t level, std::size_t first, Point point, double& reach,
               const std::function<double(std::size_t)>& visit) const;

  template <typename Meets, typename Test>
  bool search(std::size_t level, std::size_t first, const Meets& meets, Test& test) const {
    const std::vector<Entry>& entries = levels_[level];
    // All are tested first, with no branch: which of them meet the query is too random to predict.
    unsigned meeting = 0;
    for (std::size_t i = first; i < std::min(first + kFanOut, entries.size()); ++i)
      meeting |= static_cast<unsigned>(meets(entries[i])) << (i - first);
    for (; meeting != 0; meeting &= meeting - 1) {
      const std::size_t target = entries[first + static_cast<std::size_t>(std::countr_zero(meeting))].target;
      if (level == 0 ? test(target) : search(level - 1, target, meets, test)) return true;
    }
    return false;
  }

  std::vector<std::vector<Entry>> levels_;
};

inline Bounds bounds_about(Point point, double reach) {
  Bounds bounds;
  bounds.add(point, std::max(reach, 0.0));
  return bounds;
}

}  // namespace strew::model
