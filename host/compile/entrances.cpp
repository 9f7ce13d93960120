#include "host/compile/entrances.hpp"

#include <algorithm>
#include <atomic>

#include "kernels/core/parallel.hpp"

namespace strew::compile {
namespace {

/// A smaller BVH is walked from its root as quickly.
constexpr std::uint32_t kMinNodes = 32;

constexpr double kSquaresPerNode = 4;

/// Long items that lie across each other get larger squares, or marking them would take quadratic time.
constexpr double kMarksPerNode = 4 * kSquaresPerNode;

constexpr std::size_t kTask = 4096;

double count_of(const rules::Box& squares) {
  return static_cast<double>(squares.high.x - squares.low.x + 1) *
         static_cast<double>(squares.high.y - squares.low.y + 1);
}

rules::Entrances finest_grid(rules::Span<rules::BvhNode> nodes) {
  const rules::Box& root = nodes[0].box;
  rules::Entrances grid;
  const auto marks = [&] {
    double sum = 0;
    for (const rules::BvhNode& node : nodes) sum += node.count > 0 ? count_of(grid.squares_of(node.box, root)) : 0;
    return sum;
  };
  const double max_squares = std::min(kSquaresPerNode * nodes.size, 0x1p31);
  while (count_of(grid.squares_of(root, root)) > max_squares || marks() > kMarksPerNode * nodes.size) ++grid.shift;
  grid.columns = static_cast<std::uint32_t>(grid.squares_of(root, root).high.x + 1);
  return grid;
}

/// Widens the run to hold the node. Taking a minimum and a maximum gives the same in any order of threads.
void widen(rules::NodeRun& run, std::uint32_t node) {
  const std::atomic_ref first(run.first);
  const std::atomic_ref end(run.end);
  constexpr auto kRelaxed = std::memory_order_relaxed;
  for (std::uint32_t seen = first.load(kRelaxed); seen > node && !first.compare_exchange_weak(seen, node, kRelaxed);) {
  }
  for (std::uint32_t seen = end.load(kRelaxed); seen <= node && !end.compare_exchange_weak(seen, node + 1, kRelaxed);) {
  }
}

}  // namespace

rules::Entrances find_entrances(Arena& arena, rules::Span<rules::BvhNode> nodes,
                                const std::function<rules::Box(std::size_t)>& box_of) {
  if (nodes.size < kMinNodes) return {};
  const rules::Box& root = nodes[0].box;
  rules::Entrances grid = finest_grid(nodes);
  PageBuffer<rules::NodeRun> runs(static_cast<std::size_t>(count_of(grid.squares_of(root, root))));
  std::ranges::fill(runs.span(), rules::NodeRun());
  const auto mark = [&](const rules::Box& squares, std::uint32_t node) {
    for (std::int64_t row = squares.low.y; row <= squares.high.y; ++row) {
      for (std::int64_t column = squares.low.x; column <= squares.high.x; ++column)
        widen(runs[static_cast<std::size_t>(row * grid.columns + column)], node);
    }
  };
  parallel_chunks(nodes.size, kTask, [&](std::size_t begin, std::size_t end) {
    for (auto node = static_cast<std::uint32_t>(begin); node < end; ++node) {
      for (std::uint32_t i = 0; i < nodes[node].count; ++i)
        mark(grid.squares_of(box_of(nodes[node].first + i), root), node);
    }
  });
  grid.squares = arena.keep(std::move(runs));
  return grid;
}

}  // namespace strew::compile
