#include "kernels/cpu/buckets/conflict_resolver.hpp"

#include <numeric>

#include "kernels/backend/body_hash.hpp"

namespace strew::cpu {
namespace {

/// Fewer candidates than this are not worth sharing among threads.
constexpr std::size_t kMinParallelCandidates = 1024;
constexpr std::size_t kTask = 128;

using Indices = std::vector<std::uint32_t>;

/// Moves the indices that `test` accepts out of `from`, testing on all threads.
template <typename Test>
Indices take_where(Indices& from, Test test) {
  std::vector<std::uint8_t> is_taken(from.size());
  parallel_chunks(from.size(), kTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) is_taken[i] = test(from[i]) ? 1 : 0;
  });
  Indices taken(from.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    taken[count] = from[i - count] = from[i];
    count += is_taken[i];
  }
  from.resize(from.size() - count);
  taken.resize(count);
  return taken;
}

}  // namespace

std::vector<std::uint32_t> winners_among(const rules::Layer& layer, std::span<const rules::PosedCandidate> candidates) {
  Indices undecided(candidates.size());
  std::iota(undecided.begin(), undecided.end(), 0U);
  if (!layer.pair_constraint.applies()) return undecided;
  Indices winners;
  // A candidate that conflicts with no earlier one wins, and any candidate that conflicts with such a winner loses.
  // That leaves few undecided, unless there are far more candidates than fit.
  if (candidates.size() >= kMinParallelCandidates && static_cast<double>(candidates.size()) < layer.expected_objects &&
      thread_count() > 1) {
    BodyHash all(layer);
    all.add_all(candidates.size(), [&](std::size_t i) { return candidates[i].body; });
    winners = take_where(undecided, [&](std::uint32_t i) {
      return !all.conflicts(candidates[i].body, layer.pair_constraint,
                            [&](std::uint32_t other) { return candidates[other].order < candidates[i].order; });
    });
    BodyHash early(layer);
    early.add_all(winners.size(), [&](std::size_t i) { return candidates[winners[i]].body; });
    take_where(undecided, [&](std::uint32_t i) { return early.conflicts(candidates[i].body, layer.pair_constraint); });
  }
  std::ranges::sort(undecided, {}, [&](std::uint32_t i) { return candidates[i].order; });
  // Equal keys would leave the order to the sort.
  assert(std::ranges::adjacent_find(undecided, {}, [&](std::uint32_t i) { return candidates[i].order; }) ==
         undecided.end());
  BodyHash placed(layer, undecided.size());
  for (const std::uint32_t i : undecided) {
    if (placed.conflicts(candidates[i].body, layer.pair_constraint)) continue;
    placed.add(candidates[i].body);
    winners.push_back(i);
  }
  return winners;
}

}  // namespace strew::cpu
