// The conflict resolver's kernels. Candidates are sorted into bins (`Rank`, `Scatter`), each lists its blockers
// (`Link`), and then each works out its own decision (`Settle`).
#include "kernels/cuda/common/candidate_ops.hpp"
#include "kernels/cuda/common/conflict_resolver.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint32_t kNobody = ~0U;

/// A uniform grid, row by row. The candidates of bin b are those from `starts[b]` up to `starts[b + 1]`.
struct Bins {
  std::uint32_t per_step;  // Bins to a step, in parts of 2^32.
  std::uint32_t columns;
  std::uint32_t rows;
  std::uint32_t* starts;

  __device__ std::uint32_t along(std::uint32_t steps) const { return __umulhi(steps, per_step); }
  __device__ std::uint32_t holding(Steps at) const { return along(at.y) * columns + along(at.x); }
};

/// A grid of no more than `max_bins` bins, none narrower than the reach.
Bins bins_for(const Quantizer& quantizer, std::uint32_t max_bins, std::uint32_t* starts) {
  const auto extent = rules::convert<double>(quantizer.extent);
  double side = std::max(quantizer.reach + 1.0, std::sqrt(extent.x * extent.y / max_bins));
  while (true) {
    const auto per_step = static_cast<std::uint32_t>(0x1p32 / side);
    const auto along = [&](std::uint64_t steps) { return rules::high_word(steps * per_step) + 1; };
    const Bins bins{per_step, along(quantizer.extent.x), along(quantizer.extent.y), starts};
    if (std::uint64_t{bins.columns} * bins.rows <= max_bins) return bins;
    side *= 1.05;
  }
}

/// What all the resolver's kernels work on.
struct Arena {
  rules::Layer layer;
  Quantizer quantizer;
  Bins bins;
  QuantizedCandidate* candidates;
  uint4* blockers;  // Each candidate's first four blockers, close calls aside.
  Decision* decisions;
  std::uint32_t* chains;  // The head of each slot's chain of candidates. Null without `chain_siblings`.

  /// Up to four of a candidate's blockers that `wanted` lets through. `conflicts_with(other)` decides the close calls.
  template <typename Wanted, typename ConflictsWith>
  __device__ uint4 find_blockers(std::uint32_t index, Wanted wanted, ConflictsWith conflicts_with) const {
    const QuantizedCandidate self = candidates[index];
    uint4 found{kNobody, kNobody, kNobody, kNobody};
    const auto full_with = [&](std::uint32_t blocker) {
      found = {blocker, found.x, found.y, found.z};
      return found.w != kNobody;
    };
    if (chains != nullptr) {
      for (std::uint32_t i = chains[self.id.slot]; i != kNobody; i = candidates[i].sibling) {
        if (candidates[i].id.attempt < self.id.attempt && wanted(i) && full_with(i)) return found;
      }
    }
    const Steps at = self.head.at;
    const auto first_along = [&](std::uint32_t steps) { return bins.along(steps - min(steps, quantizer.reach)); };
    const std::uint32_t first_column = first_along(at.x);
    const std::uint32_t width = min(bins.along(at.x + quantizer.reach) + 1, bins.columns) - first_column;
    const std::uint32_t end_row = min(bins.along(at.y + quantizer.reach) + 1, bins.rows);
    const Quantizer::Shape shape = quantizer.unpack(layer, self.shape);
    for (std::uint32_t row = first_along(at.y); row < end_row; ++row) {
      const std::uint32_t* starts = &bins.starts[row * bins.columns + first_column];
      const std::uint32_t end = starts[width];
      // The cheap test goes over a run first, so that a warp's lanes reach the dear one together.
      for (std::uint32_t run = starts[0]; run < end; run += kWarp) {
        for (std::uint32_t near = earlier_in_reach(self.head, run, min(end - run, kWarp)); near != 0;) {
          const std::uint32_t i = run + pop_bit(near);
          if (!wanted(i)) continue;
          const QuantizedCandidate& other = candidates[i];
          const Call call = quantizer.judge(layer, offset(at, other.head.at), shape, [&] { return other.shape; });
          if (call == Call::kClear) continue;
          if ((call == Call::kConflict || conflicts_with(other)) && full_with(i)) return found;
        }
      }
    }
    return found;
  }

  __device__ volatile Decision& decision(std::uint32_t i) const { return decisions[i]; }

  __device__ std::uint32_t earlier_in_reach(const QuantizedCandidate::Head& self, std::uint32_t first,
                                            std::uint32_t count) const {
    std::uint32_t near = 0;
#pragma unroll 2
    for (std::uint32_t i = 0; i < count; ++i) {
      const QuantizedCandidate::Head other = candidates[first + i].head;
      const rules::Vec<float> steps = offset(self.at, other.at);
      if (other.order < self.order && rough_square(steps.x, steps.y) <= quantizer.reach_squared) near |= 1U << i;
    }
    return near;
  }

  static __device__ rules::Vec<float> offset(Steps from, Steps to) {
    return rules::convert<float>(rules::convert<std::int32_t>(to - from));
  }
};

/// The first half of a counting sort: each candidate counts itself, and keeps its rank in its bin.
struct Rank {
  Arena arena;
  const CandidateId* ids;
  std::uint32_t* ranks;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id = ids[i];
    const Steps at = arena.quantizer.locate(rules::draw(arena.layer.slots, id.slot, id.attempt).at);
    ranks[i] = atomicAdd(&arena.bins.starts[arena.bins.holding(at) + 1], 1U);
    if (arena.chains != nullptr) arena.chains[id.slot] = kNobody;
  }
};

/// The second half of the counting sort. Drawing a candidate again costs less than keeping it from `Rank`.
struct Scatter {
  Arena arena;
  const CandidateId* ids;
  const std::uint32_t* ranks;
  std::uint32_t first_attempt;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id = ids[i];
    const rules::Candidate candidate = rules::draw(arena.layer.slots, id.slot, id.attempt);
    const Steps at = arena.quantizer.locate(candidate.at);
    const std::uint32_t index = arena.bins.starts[arena.bins.holding(at)] + ranks[i];
    assert(id.attempt - first_attempt < ConflictResolver::kMaxRounds);
    const std::uint64_t order = (std::uint64_t{id.attempt - first_attempt} << 48) | rules::order_of(candidate);
    const std::uint32_t sibling = arena.chains != nullptr ? atomicExch(&arena.chains[id.slot], index) : kNobody;
    arena.candidates[index] = {{at, order}, arena.quantizer.pack(candidate), sibling, id};
  }
};

struct Link {
  Arena arena;

  __device__ void operator()(std::uint32_t i) const {
    bool close = false;
    const auto note_close_call = [&](const QuantizedCandidate&) {
      close = true;
      return false;
    };
    const uint4 found = arena.find_blockers(i, [](std::uint32_t) { return true; }, note_close_call);
    arena.blockers[i] = found;
    arena.decisions[i] = close || found.w != kNobody ? Decision::kUnclear
                         : found.x != kNobody        ? Decision::kUndecided
                                                     : Decision::kAccepted;
  }
};

/// No thread waits for another: a thread that needs a blocker's decision works that out first. Every thread that
/// decides a candidate decides the same, so a stale read only repeats work. Each step leads to an earlier candidate,
/// and in a random order such paths are short.
///
/// The first pass defers each candidate that needs more than the lists of blockers. The thorough pass takes the
/// deferred ones.
template <bool kThorough>
struct Settle {
  Arena arena;
  std::uint32_t* marks;
  std::uint32_t* deferred;
  BatchCounts* counts;
  std::uint32_t* total;  // Counts the accepted candidates.

  static constexpr std::uint32_t kStuck = kNobody - 1;

  /// Decides the candidate and returns `kNobody`, or else returns a blocker to decide first, or `kStuck`.
  __device__ std::uint32_t try_to_decide(std::uint32_t index) const {
    const Decision own = arena.decision(index);
    if (own < Decision::kUndecided) return kNobody;
    std::uint32_t awaited = kNobody;
    bool rejected = false;
    const auto meet = [&](std::uint32_t blocker) {
      const Decision its = blocker == kNobody ? Decision::kRejected : arena.decision(blocker);
      if (its >= Decision::kUndecided) awaited = blocker;
      rejected |= its == Decision::kAccepted;
    };
    bool complete = own == Decision::kUndecided;
    for (uint4 listed = arena.blockers[index];; complete = listed.w == kNobody) {
      meet(listed.x);
      meet(listed.y);
      meet(listed.z);
      meet(listed.w);
      if (rejected || awaited != kNobody || complete) break;
      if (!kThorough) return kStuck;
      listed = arena.find_blockers(
          index, [&](std::uint32_t other) { return arena.decision(other) != Decision::kRejected; },
          [&](const QuantizedCandidate& other) {
            return conflict_exactly(arena.layer, arena.candidates[index].id, other.id);
          });
    }
    if (!rejected && awaited != kNobody) return awaited;
    arena.decision(index) = rejected ? Decision::kRejected : Decision::kAccepted;
    return kNobody;
  }

  __device__ bool operator()(std::uint32_t item) const {
    const std::uint32_t i = kThorough ? deferred[item] : item;
    std::uint32_t current = i;
    while (current != kStuck) {
      const std::uint32_t next = try_to_decide(current);
      if (next == kNobody && current == i) break;
      current = next == kNobody ? i : next;
    }
    if (current == kStuck) deferred[take_place(&counts->deferred)] = i;
    if (current == kStuck || arena.decision(i) != Decision::kAccepted) return false;
    const CandidateId id = arena.candidates[i].id;
    assert(marks[id.slot] == kOpen);
    marks[id.slot] = id.attempt + 1;
    return true;
  }
};

}  // namespace

ConflictResolver::ConflictResolver(const LayerHandles& handles, const Quantizer& quantizer, std::uint32_t capacity)
    : handles_(handles),
      quantizer_(quantizer),
      starts_(std::size_t{capacity} + 1),
      candidates_(capacity),
      blockers_(capacity),
      decisions_(capacity),
      primitives_(capacity + 1, *handles.stream) {}

ResultsView ConflictResolver::run_async(const CandidateListsView& lists, const Batch& batch) {
  if (batch.chain_siblings && chains_.size() == 0) chains_ = DeviceBuffer<std::uint32_t>(handles_.layer->slots.count);
  const Stream& stream = *handles_.stream;
  const Bins bins =
      bins_for(quantizer_, 2 * std::min(batch.expected_candidates, (capacity() - 1) / 2) + 1, starts_.data());
  const Arena arena{*handles_.device_layer,
                    quantizer_,
                    bins,
                    candidates_.data(),
                    blockers_.data(),
                    decisions_.data(),
                    batch.chain_siblings ? chains_.data() : nullptr};
  const ItemCount count{batch.expected_candidates, &lists.counts->passed};
  // The ranks are done with before `Link` writes the blockers.
  auto* ranks = reinterpret_cast<std::uint32_t*>(blockers_.data());

  assert(lists.capacity <= capacity() && std::size_t{bins.columns} * bins.rows < starts_.size());
  stream.fill_bytes_async(bins.starts, bins.columns * bins.rows + 1, 0);
  for_each_async(stream, count, Rank{arena, lists.passed, ranks});
  primitives_.running_totals_async(bins.starts, bins.columns * bins.rows + 1);
  for_each_async(stream, count, Scatter{arena, lists.passed, ranks, batch.first_attempt});
  for_each_async(stream, count, Link{arena});
  auto* deferred = reinterpret_cast<std::uint32_t*>(lists.doubtful);
  // Atomics on one word go one at a time, so each warp takes many candidates before it adds its count to the total.
  const ItemCount in_few_warps{std::min(count.expected, 32 * kItemThreads * multiprocessors()), count.on_device};
  for_each_async(stream, in_few_warps,
                 Settle<false>{arena, handles_.marks, deferred, lists.counts, &lists.counts->placed});
  for_each_hard_case_async(stream, count.expected, &lists.counts->deferred,
                           Settle<true>{arena, handles_.marks, deferred, lists.counts, &lists.counts->placed});
  return {candidates_.data(), decisions_.data()};
}

}  // namespace strew::cuda
