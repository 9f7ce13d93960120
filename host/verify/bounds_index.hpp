#pragma once

#include <cstdint>

#include "host/geometry.hpp"

namespace strew::verify {

/// A packed R-tree over rectangles (Leutenegger, Lopez and Edgington, "STR", 1997).
class BoundsIndex {
 public:
  BoundsIndex() = default;
  explicit BoundsIndex(const std::vector<model::Bounds>& items);

  /// True if `test` accepts the index of a rectangle that meets `query`.
  template <typename Test>
  bool any(const model::Bounds& query, Test test) const {
    return !levels_.empty() && search(levels_.size() - 1, 0, query, test);
  }

 private:
  static constexpr std::size_t kFanOut = 8;

  /// On level 0 `target` is an item; above, it is the first of up to `kFanOut` entries on the level below.
  struct Entry {
    model::Bounds bounds;
    std::size_t target = 0;
  };

  static void sort_into_tiles(std::vector<Entry>& entries);

  template <typename Test>
  bool search(std::size_t level, std::size_t first, const model::Bounds& query, Test& test) const {
    const std::vector<Entry>& entries = levels_[level];
    for (std::size_t i = first; i < std::min(first + kFanOut, entries.size()); ++i) {
      const model::Bounds& bounds = entries[i].bounds;
      if (bounds.low.x > query.high.x || bounds.high.x < query.low.x || bounds.low.y > query.high.y ||
          bounds.high.y < query.low.y) {
        continue;
      }
      if (level == 0 ? test(entries[i].target) : search(level - 1, entries[i].target, query, test)) return true;
    }
    return false;
  }

  std::vector<std::vector<Entry>> levels_;
};

inline model::Bounds bounds_about(model::Point point, double reach) {
  model::Bounds bounds;
  bounds.add(point, std::max(reach, 0.0));
  return bounds;
}

}  // namespace strew::verify
