// One batch of the bucket engine, and the kernels that work on it. No launch here waits, unless the exact tests are too
// many for one.
#pragma once

#include "kernels/cuda/buckets/placed_set.hpp"
#include "kernels/cuda/buckets/schedule.hpp"
#include "kernels/cuda/common/conflict_resolver.hpp"

namespace strew::cuda {

/// What the kernels of a batch work on. The lists have room for every draw, and are in no order.
struct BatchView {
  /// In an entry of `doubtful`: the candidate has close calls with placed objects.
  static constexpr std::uint32_t kHasCloseCalls = 1U << 31;

  rules::Layer layer;
  PlacedView placed;
  bool is_first;  // Nothing is placed that a candidate could conflict with.
  std::uint32_t* marks;
  const std::uint32_t* open;  // The open slots. Null while all slots are open.
  Draws draws;

  QuantizedList candidates;  // Those that no bound rules out.
  std::uint32_t* doubtful;   // Indices of the candidates that need exact tests.
  CandidateId* unaimed;      // Draws whose floors must be searched for.
  BatchCounts* counts;

  // Null in the rounds. After them: the furthest reason so far of each refused slot. A batch then looks only for the
  // draws that raise it, and all its candidates are doubtful.
  std::uint32_t* reasons;
};

/// True if fields decide where a draw ends or what it is, so that no dart can be thrown by bounds alone.
inline bool needs_all_rules(const rules::Layer& layer) {
  return rules::varies(layer) || (rules::is_masked(layer) && layer.slots.redraws > 0);
}

/// As `throw_darts`, for a layer that `needs_all_rules`.
void throw_exact_darts(const Stream& stream, const BatchView& batch);

/// Throws the batch's darts, and lists those that the bounds do not rule out.
void throw_darts(const Stream& stream, const BatchView& batch);

/// As `throw_darts`, for the unaimed draws.
void search_for_floors(const Stream& stream, const BatchView& batch);

/// Withdraws the doubtful candidates that fail an exact test.
void check_doubtful(const Stream& stream, const BatchView& batch);

/// Places the accepted candidates, unless the conflict resolver gave up.
void place_accepted(const Stream& stream, const BatchView& batch, const ResultsView& results, std::uint32_t expected);

/// For a layer with no pair constraint: places each slot's earliest candidate.
void place_earliest(const Stream& stream, const BatchView& batch, std::uint32_t expected);

/// Raises the slots' reasons by the exact verdicts on the candidates.
void raise_reasons(const Stream& stream, const BatchView& batch);

/// Lists the slots whose reason could go further, in no order, and counts them as open.
void keep_unexplained(const Stream& stream, const BatchView& batch, Indices slots, std::uint32_t* kept);

void write_refusals(const Stream& stream, const BatchView& batch, Indices slots, RefusedSlot* refusals);

}  // namespace strew::cuda
