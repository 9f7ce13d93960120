#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace strew::compile {

/// The widest-path problem: for each node of a graph, the largest width that some path to the target keeps throughout.
/// Links are joined from the widest down, as in Kruskal's algorithm.
class WidestPaths {
 public:
  /// No link is wider than `max_width`.
  WidestPaths(std::uint32_t nodes, float max_width)
      : max_width_(max_width), parents_(nodes + 1), next_(nodes + 1), widths_(nodes + 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
    std::iota(next_.begin(), next_.end(), 0);
  }

  std::uint32_t target() const { return static_cast<std::uint32_t>(parents_.size() - 1); }

  void link(std::uint32_t a, std::uint32_t b, float width) {
    width == max_width_ ? join({a, b, width}) : narrow_.push_back({a, b, width});
  }

  /// By node. 0 where there is no path.
  std::vector<float> solve() && {
    std::ranges::sort(narrow_, std::greater(), &Link::width);
    for (const Link& link : narrow_) join(link);
    return std::move(widths_);
  }

 private:
  struct Link {
    std::uint32_t a;
    std::uint32_t b;
    float width;
  };

  std::uint32_t root_of(std::uint32_t node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  /// The higher root stays a root, so the target always is one.
  void join(Link link) {
    const auto [low, high] = std::minmax({root_of(link.a), root_of(link.b)});
    if (low == high) return;
    parents_[low] = high;
    if (high != target()) {
      std::swap(next_[low], next_[high]);
      return;
    }
    widths_[low] = link.width;
    for (std::uint32_t node = next_[low]; node != low; node = next_[node]) widths_[node] = link.width;
  }

  float max_width_;
  std::vector<std::uint32_t> parents_;  // A union-find forest.
  std::vector<std::uint32_t> next_;     // Each set's members, in a ring.
  std::vector<float> widths_;
  std::vector<Link> narrow_;
};

}  // namespace strew::compile
