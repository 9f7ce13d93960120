#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace strew {

/// Union-find over numbered items. It can also track whether each is opposed to the first of its set, as a face may be.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count), opposed_(count) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  std::uint32_t root(std::uint32_t item) { return find(item).first; }
  bool is_opposed(std::uint32_t item) { return find(item).second; }

  void join(std::uint32_t a, std::uint32_t b, bool opposed = false) {
    const auto [a_root, a_opposed] = find(a);
    const auto [b_root, b_opposed] = find(b);
    if (a_root == b_root) return;
    parents_[std::max(a_root, b_root)] = std::min(a_root, b_root);
    opposed_[std::max(a_root, b_root)] = (a_opposed != b_opposed) != opposed ? 1 : 0;
  }

 private:
  std::pair<std::uint32_t, bool> find(std::uint32_t item) {
    std::uint8_t opposed = 0;
    for (; parents_[item] != item; item = parents_[item]) {
      opposed_[item] ^= opposed_[parents_[item]];
      parents_[item] = parents_[parents_[item]];
      opposed ^= opposed_[item];
    }
    return {item, opposed != 0};
  }

  std::vector<std::uint32_t> parents_;
  std::vector<std::uint8_t> opposed_;
};

}  // namespace strew
