// The conflict resolver's kernels. Candidates are sorted into bins (`Rank`, `Scatter`), each lists its blockers
// (`Link`), and then each works out its own decision (`Settle`, and `SettleThoroughly` for the hard cases).
#include "kernels/cuda/common/bin_grid.hpp"
#include "kernels/cuda/common/candidate_ops.hpp"
#include "kernels/cuda/common/conflict_resolver.hpp"

namespace strew::cuda {
namespace {

constexpr std::uint32_t kNobody = ~0U;

/// A thread's work on one candidate is counted in looks at a neighbour's head, which take some 16 instructions.
constexpr std::int32_t kMaxWork = 1 << 16;
constexpr std::int32_t kStepWork = 4;
constexpr std::int32_t kBroadPhaseWork = 8;
constexpr std::int32_t kNarrowPhaseWork = 128;
constexpr std::int32_t kNarrowPhaseWorkOnMeshes = 1024;

/// In longer runs of bins, a smaller batch is less work in all.
constexpr std::uint32_t kLongestRun = 2048;

constexpr std::uint32_t kRivalsAtOnce = 8;

/// It is kept apart from `Rivals`, since an indexed member would move the other members to the stack too.
using RivalQueue = rules::Array<std::uint32_t, kRivalsAtOnce>;

/// Passes a candidate's rivals to `meet`, until that returns true. With `kWaits` they are gathered first, so that a
/// warp's lanes judge together. That pays for all but plain pairs.
template <bool kWaits, typename Meet>
class Rivals {
 public:
  __device__ explicit Rivals(Meet meet) : meet_(meet) {}

  __device__ bool add(std::uint32_t rival, RivalQueue& queue) {
    if constexpr (!kWaits) return meet_(rival);
    queue[waiting_++] = rival;
    return waiting_ == kRivalsAtOnce && meet_waiting(queue);
  }

  __device__ bool meet_waiting(const RivalQueue& queue) {
    while (kWaits && waiting_ > 0) {
      if (meet_(queue[--waiting_])) return true;
    }
    return false;
  }

 private:
  Meet meet_;
  std::uint32_t waiting_ = 0;
};

/// What all the resolver's kernels work on.
struct Arena {
  rules::Layer layer;
  Quantizer quantizer;
  BinGrid bins;
  std::uint32_t* starts;  // The candidates of bin b are those from `starts[b]` up to `starts[b + 1]`.
  QuantizedCandidate* candidates;
  uint4* blockers;  // Each candidate's first four blockers, close calls aside.
  Decision* decisions;
  std::uint32_t* chains;    // The head of each slot's chain of candidates. Null without `chain_siblings`.
  std::uint32_t* siblings;  // The next in each candidate's chain.
  std::uint32_t* marks;     // Null if the caller marks the slots.
  BatchCounts* counts;
  std::int32_t max_work;
  std::uint32_t longest_run;

  __device__ std::uint32_t bin_of(const QuantizedCandidate& candidate) const {
    const SizeTiers& tiers = quantizer.tiers;
    return bins.bin_of(candidate.head.at,
                       tiers.count == 1 ? 0 : tiers.tier_of(quantizer.radius_of(layer, candidate.shape)));
  }

  /// Calls `visit(other, call)` for the earlier candidates that `wanted` lets through and the broad phase does not
  /// clear, until it returns true. Stops early if `work_left` falls below 0. `kPlain` promises upright objects of one
  /// tier on one level, in strict rounds.
  template <bool kPlain, typename Wanted, typename Visit>
  __device__ void visit_blockers(std::uint32_t index, std::int32_t& work_left, Wanted wanted, Visit visit) const {
    const QuantizedCandidate self = candidates[index];
    const auto meet_sibling = [&](std::uint32_t i) { return wanted(i) && visit(i, Call::kConflict); };
    if (chains != nullptr && any_earlier_sibling(index, self, work_left, meet_sibling)) return;
    const PairLimits limits = kPlain ? quantizer.strict : quantizer.limits_at(layer, rules::attempt_of(self.id.draw));
    const Quantizer::Shape shape = quantizer.unpack<kPlain>(layer, self.shape);
    const std::uint32_t radius = kPlain ? quantizer.tiers.usual : quantizer.radius_of(layer, self.shape);
    const auto meet = [&](std::uint32_t i) {
      if (!wanted(i)) return false;
      const QuantizedCandidate& other = candidates[i];
      const Call call = quantizer.judge<kPlain>(
          layer, limits, Quantizer::offset(self.head.at, other.head.at), shape, self.height,
          [&] { return other.shape; }, [&] { return other.height; });
      return call != Call::kClear && visit(i, call);
    };
    RivalQueue queue;
    Rivals<!kPlain, decltype(meet)> rivals(meet);
    const auto add = [&](std::uint32_t i) {
      const bool is_apart =
          !kPlain && quantizer.stacked && quantizer.on_other_levels(self.height, candidates[i].height);
      return !is_apart && rivals.add(i, queue);
    };
    for (std::uint32_t tier = 0; tier < (kPlain ? 1 : quantizer.tiers.count); ++tier) {
      const std::uint32_t reach = radius + (kPlain ? radius : quantizer.tiers.radius_of(tier));
      if (any_earlier_within(self.head, reach, tier, work_left, add)) return;
    }
    rivals.meet_waiting(queue);
  }

  /// `any_earlier_sibling` and `any_earlier_within` return true once `test` accepts a candidate, or the work runs out.
  template <typename Test>
  __device__ bool any_earlier_sibling(std::uint32_t index, const QuantizedCandidate& self, std::int32_t& work_left,
                                      Test test) const {
    for (std::uint32_t i = chains[self.id.slot]; i != kNobody; i = siblings[i]) {
      if (--work_left < 0 || (i != index && candidates[i].head.order < self.head.order && test(i))) return true;
    }
    return false;
  }

  template <typename Test>
  __device__ bool any_earlier_within(const QuantizedCandidate::Head& self, std::uint32_t reach, std::uint32_t tier,
                                     std::int32_t& work_left, Test test) const {
    const float reach_squared = static_cast<float>(reach) * static_cast<float>(reach);
    return bins.any_run(self.at, reach, tier, [&](std::uint32_t first_bin, std::uint32_t end_bin) {
      const std::uint32_t first = starts[first_bin];
      const std::uint32_t end = starts[end_bin];
      work_left = end - first > longest_run ? -1 : work_left - static_cast<std::int32_t>(end - first);
      // The cheap test goes over a run first, so that a warp's lanes reach the dear one together.
      for (std::uint32_t run = first; run < end && work_left >= 0; run += kWarp) {
        std::uint32_t near = earlier_in_reach(self, reach_squared, run, min(end - run, kWarp));
        work_left -= kBroadPhaseWork * __popc(near);
        while (near != 0) {
          if (test(run + pop_bit(near))) return true;
        }
      }
      return work_left < 0;
    });
  }

  __device__ std::uint32_t earlier_in_reach(const QuantizedCandidate::Head& self, float reach_squared,
                                            std::uint32_t first, std::uint32_t count) const {
    std::uint32_t near = 0;
#pragma unroll 2
    for (std::uint32_t i = 0; i < count; ++i) {
      const QuantizedCandidate::Head other = candidates[first + i].head;
      const rules::Vec<float> steps = Quantizer::offset(self.at, other.at);
      if (other.order < self.order && rough_square(steps.x, steps.y) <= reach_squared) near |= 1U << i;
    }
    return near;
  }

  __device__ volatile Decision& decision(std::uint32_t i) const { return decisions[i]; }
  __device__ volatile std::uint32_t& gave_up() const { return counts->gave_up; }

  /// What a candidate's listed blockers say: `kRejected`, or `kAccepted` if all of them are rejected, or else
  /// `kUndecided`, with one that is not decided in `awaited`.
  __device__ Decision by_listed(std::uint32_t index, std::uint32_t& awaited) const {
    Decision found = Decision::kAccepted;
    bool rejected = false;
    const auto meet = [&](std::uint32_t blocker) {
      const Decision its = blocker == kNobody ? Decision::kRejected : decision(blocker);
      if (its >= Decision::kUndecided) {
        awaited = blocker;
        found = Decision::kUndecided;
      }
      rejected |= its == Decision::kAccepted;
    };
    const uint4 listed = blockers[index];
    meet(listed.x);
    meet(listed.y);
    meet(listed.z);
    meet(listed.w);
    return rejected ? Decision::kRejected : found;
  }

  /// For a decided candidate: true if it is accepted.
  __device__ bool mark_if_accepted(std::uint32_t index) const {
    if (decision(index) != Decision::kAccepted) return false;
    if (marks == nullptr) return true;
    const CandidateId id = candidates[index].id;
    assert(marks[id.slot] == kOpen);
    marks[id.slot] = id.draw + 1;
    return true;
  }
};

/// Candidates that are listed by id. Drawing one again costs less than storing it. Its height is not known.
struct DrawnAgain {
  const CandidateId* ids;
  std::uint32_t first_attempt;

  __device__ QuantizedCandidate operator()(const Arena& arena, std::uint32_t i) const {
    const CandidateId id = ids[i];
    assert(id.draw - first_attempt < ConflictResolver::kMaxRounds);
    const rules::Candidate candidate = rules::draw(arena.layer.slots, id.slot, id.draw);
    return QuantizedCandidate::of({arena.quantizer.locate(candidate.at), 0, static_cast<float>(rules::kNotANumber)},
                                  candidate, id.draw, id.draw - first_attempt);
  }

  static __device__ bool is_withdrawn(const QuantizedCandidate& /*candidate*/) { return false; }
};

struct Stored {
  QuantizedList list;

  __device__ QuantizedCandidate operator()(const Arena& /*arena*/, std::uint32_t i) const { return list[i]; }

  static __device__ bool is_withdrawn(const QuantizedCandidate& candidate) {
    return candidate.head.order == QuantizedList::kWithdrawn;
  }
};

/// The first half of a counting sort: each candidate counts itself, and keeps its rank in its bin.
template <typename Source>
struct Rank {
  Arena arena;
  Source source;
  std::uint32_t* ranks;

  __device__ void operator()(std::uint32_t i) const {
    const QuantizedCandidate candidate = source(arena, i);
    if (Source::is_withdrawn(candidate)) return;
    ranks[i] = atomicAdd(&arena.starts[arena.bin_of(candidate) + 1], 1U);
    if (arena.chains != nullptr) arena.chains[rules::low_word(candidate.head.order)] = kNobody;
  }
};

/// The second half of the counting sort.
template <typename Source>
struct Scatter {
  Arena arena;
  Source source;
  const std::uint32_t* ranks;

  __device__ void operator()(std::uint32_t i) const {
    const QuantizedCandidate candidate = source(arena, i);
    if (Source::is_withdrawn(candidate)) return;
    const std::uint32_t index = arena.starts[arena.bin_of(candidate)] + ranks[i];
    if (arena.chains != nullptr) arena.siblings[index] = atomicExch(&arena.chains[candidate.id.slot], index);
    arena.candidates[index] = candidate;
  }
};

template <bool kPlain>
struct Link {
  Arena arena;

  __device__ void operator()(std::uint32_t i) const {
    uint4 found{kNobody, kNobody, kNobody, kNobody};
    bool close = false;
    std::int32_t work_left = arena.max_work;
    const auto note = [&](std::uint32_t blocker, Call call) {
      close |= call == Call::kClose;
      if (call == Call::kConflict) found = {blocker, found.x, found.y, found.z};
      return found.w != kNobody;
    };
    arena.visit_blockers<kPlain>(i, work_left, [](std::uint32_t) { return true; }, note);
    if (work_left < 0) arena.gave_up() = 1;
    if (close || found.x != kNobody) arena.blockers[i] = found;
    arena.decisions[i] = close || found.w != kNobody ? Decision::kUnclear
                         : found.x != kNobody        ? Decision::kUndecided
                                                     : Decision::kAccepted;
  }
};

/// No thread waits for another: a thread that needs a blocker's decision works that out first. Every thread that
/// decides a candidate decides the same, so a stale read only repeats work. Each step leads to an earlier candidate,
/// and in a random order such paths are short. A candidate that needs more than the lists of blockers, or many steps,
/// is deferred.
struct Settle {
  Arena arena;
  std::uint32_t* deferred;
  std::uint32_t* total;  // Counts the accepted candidates.

  static constexpr int kMaxSteps = 96;

  __device__ bool operator()(std::uint32_t i) const {
    std::uint32_t current = i;
    for (int step = 0; step < kMaxSteps; ++step) {
      if (const Decision own = arena.decision(current); own >= Decision::kUndecided) {
        std::uint32_t awaited = kNobody;
        const Decision found = arena.by_listed(current, awaited);
        if (found == Decision::kUndecided) {
          current = awaited;
          continue;
        }
        if (found == Decision::kAccepted && own == Decision::kUnclear) break;
        arena.decision(current) = found;
      }
      if (current == i) return arena.mark_if_accepted(i);
      current = i;
    }
    deferred[take_place(&arena.counts->deferred)] = i;
    return false;
  }
};

/// As `Settle`, with a search of all blockers and the narrow phase. It remembers the end of its path, since objects
/// that are placed in a row can make that long.
struct SettleThoroughly {
  Arena arena;
  const std::uint32_t* deferred;
  std::uint32_t* total;

  static constexpr std::uint32_t kRemembered = 32;

  /// As `Arena::by_listed`, over all the blockers. The earliest undecided one is awaited, as the likeliest to win.
  __device__ Decision by_search(std::uint32_t index, std::uint32_t& awaited, std::int32_t& work_left) const {
    const CandidateId id = arena.candidates[index].id;
    const rules::PairConstraint pair_constraint = rules::pair_constraint_at(arena.layer, rules::attempt_of(id.draw));
    Decision found = Decision::kAccepted;
    Decision its = Decision::kRejected;
    std::uint64_t earliest = ~std::uint64_t{0};
    const auto wanted = [&](std::uint32_t other) {
      its = arena.decision(other);
      return its == Decision::kAccepted ||
             (its != Decision::kRejected && arena.candidates[other].head.order < earliest);
    };
    arena.visit_blockers<false>(index, work_left, wanted, [&](std::uint32_t other, Call call) {
      if (call == Call::kClose) {
        work_left -= arena.layer.ground.has_meshes ? kNarrowPhaseWorkOnMeshes : kNarrowPhaseWork;
        if (!conflict_exactly(arena.layer, pair_constraint, id, arena.candidates[other].id)) return work_left < 0;
      }
      found = its == Decision::kAccepted ? Decision::kRejected : Decision::kUndecided;
      awaited = other;
      earliest = arena.candidates[other].head.order;
      return found == Decision::kRejected;
    });
    return found;
  }

  __device__ bool operator()(std::uint32_t item) const {
    if (arena.gave_up() != 0) return false;
    const std::uint32_t i = deferred[item];
    rules::Array<std::uint32_t, kRemembered> path;  // A ring, whose last `depth` entries before `top` are valid.
    std::uint32_t top = 0;
    std::uint32_t depth = 0;
    std::int32_t work_left = arena.max_work;
    for (std::uint32_t current = i;;) {
      const Decision own = arena.decision(current);
      Decision found = own;
      std::uint32_t awaited = kNobody;
      if (own >= Decision::kUndecided) {
        found = arena.by_listed(current, awaited);
        if (own == Decision::kUnclear && found != Decision::kRejected) found = by_search(current, awaited, work_left);
      }
      work_left -= kStepWork;
      if (work_left < 0) {
        arena.gave_up() = 1;
        return false;
      }
      if (found == Decision::kUndecided) {
        path[top++ % kRemembered] = current;
        depth = min(depth + 1, kRemembered);
        current = awaited;
        continue;
      }
      arena.decision(current) = found;
      if (current == i) return arena.mark_if_accepted(i);
      current = depth == 0 ? i : path[--top % kRemembered];
      depth -= min(depth, 1U);
    }
  }
};

}  // namespace

/// The memory that a run borrows, and whether it marks slots or may give up.
struct ConflictResolver::Memory {
  std::uint32_t* scratch;  // First the candidates' ranks, and then the deferred ones.
  uint4* blockers;
  BatchCounts* counts;
  std::uint32_t* marks;  // Null if the run may give up.
};

ConflictResolver::ConflictResolver(const LayerHandles& handles, const Quantizer& quantizer, std::uint32_t capacity)
    : handles_(handles),
      quantizer_(quantizer),
      starts_(std::size_t{capacity} + 1),
      candidates_(capacity),
      decisions_(capacity),
      primitives_(capacity + 1, *handles.stream) {}

template <typename Source>
ResultsView ConflictResolver::run(const Source& source, const Quantizer& quantizer, const Memory& memory,
                                  const Batch& batch) {
  const rules::Layer& layer = *handles_.layer;
  const Stream& stream = *handles_.stream;
  if (batch.chain_siblings && chains_.size() == 0)
    chains_ = DeviceBuffer<std::uint32_t>(std::size_t{layer.slots.count} + capacity());
  const std::uint32_t max_bins = 2 * std::min(batch.expected_candidates, (capacity() - 1) / 2) + 1;
  const double side = 2.0 * quantizer.tiers.usual + 1;
  const BinGrid bins = batch.clumped || quantizer.tiers.count > 1
                           ? BinGrid::hashed(quantizer.extent, side, std::min(2 * std::max(max_bins, 512U), capacity()))
                           : BinGrid::dense(quantizer.extent, side, max_bins);
  const bool may_give_up = memory.marks == nullptr;
  const Arena arena{.layer = *handles_.device_layer,
                    .quantizer = quantizer,
                    .bins = bins,
                    .starts = starts_.data(),
                    .candidates = candidates_.data(),
                    .blockers = memory.blockers,
                    .decisions = decisions_.data(),
                    .chains = batch.chain_siblings ? chains_.data() : nullptr,
                    .siblings = batch.chain_siblings ? chains_.data() + layer.slots.count : nullptr,
                    .marks = memory.marks,
                    .counts = memory.counts,
                    .max_work = may_give_up ? kMaxWork : std::numeric_limits<std::int32_t>::max(),
                    .longest_run = may_give_up ? kLongestRun : ~0U};
  const ItemCount listed{batch.expected_candidates, &memory.counts->passed};
  const ItemCount sorted{batch.expected_candidates, arena.starts + bins.count};

  assert(bins.count < starts_.size());
  stream.fill_bytes_async(arena.starts, bins.count + 1, 0);
  for_each_async(stream, listed, Rank<Source>{arena, source, memory.scratch});
  primitives_.running_totals_async(arena.starts, bins.count + 1);
  for_each_async(stream, listed, Scatter<Source>{arena, source, memory.scratch});
  if (quantizer.is_plain() && layer.relax == 0) {
    for_each_async(stream, sorted, Link<true>{arena});
  } else {
    for_each_async<5>(stream, sorted, Link<false>{arena});
  }
  // Atomics on one word go one at a time, so each warp takes many candidates before it adds its count to the total.
  const ItemCount in_few_warps{std::min(sorted.expected, 32 * kItemThreads * multiprocessors()), sorted.on_device};
  for_each_async(stream, in_few_warps, Settle{arena, memory.scratch, &memory.counts->placed});
  for_each_hard_case(stream, layer, sorted.expected, &memory.counts->deferred,
                     SettleThoroughly{arena, memory.scratch, &memory.counts->placed});
  return {candidates_.data(), decisions_.data(), sorted.on_device};
}

ResultsView ConflictResolver::run_async(const CandidateListsView& lists, const Batch& batch) {
  assert(lists.capacity <= capacity() && quantizer_.tiers.count == 1);
  if (blockers_.size() == 0) blockers_ = DeviceBuffer<uint4>(capacity());
  Quantizer shapeless = quantizer_;
  shapeless.alike = true;
  return run(DrawnAgain{lists.passed, batch.first_attempt}, shapeless,
             {reinterpret_cast<std::uint32_t*>(lists.doubtful), blockers_.data(), lists.counts, handles_.marks}, batch);
}

ResultsView ConflictResolver::run_async(const QuantizedList& list, std::uint32_t* scratch, BatchCounts* counts,
                                        const Batch& batch) {
  // The list is done with before `Link` writes the blockers.
  return run(Stored{list}, quantizer_, {scratch, reinterpret_cast<uint4*>(list.tails), counts, nullptr}, batch);
}

}  // namespace strew::cuda
