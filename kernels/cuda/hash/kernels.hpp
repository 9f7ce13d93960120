// The hash engine (`cuda_hash` in the manifest): parallel dart throwing against a spatial hash, with each round's
// conflicts resolved as a greedy maximal independent set.
//
// Invariant: a candidate is placed only once no earlier undecided candidate conflicts with it, and is dropped only for
// a conflict with a placed one, so each round ends as the reference loop's does. Lists that atomics append to are in no
// order, and nothing reads an order from them.
//
// It exists as the general GPU engine: it runs the shared rules as they are, so it takes every layer that no fast path
// does, and all relaxed rounds and refusals.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cuda/common/candidate_id.hpp"
#include "kernels/cuda/runtime/device_memory.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::cuda {

struct Counters {
  std::uint32_t listed = 0;  // The length of the list that the last kernel wrote.
  std::uint32_t placed = 0;
};

/// What is placed so far.
struct PlacedView {
  rules::HashTable table;
  std::uint32_t* heads;
  std::uint32_t* next;
  rules::Body* bodies;
  std::uint32_t* marks;
  Counters* counters;
};

/// The candidates of a round that pass the static constraints and conflict with nothing placed before the round.
struct PosedCandidatesView {
  rules::Body* bodies;
  std::uint64_t* orders;
};

/// The undecided candidates by bucket: those of bucket b are `sorted[starts[b]]` up to `sorted[starts[b + 1]]`.
struct BinsView {
  rules::HashTable table;
  std::uint32_t* starts;
  std::uint32_t* sorted;
};

/// Launches the hash engine's kernels on one stream for one layer. No call waits.
class Kernels {
 public:
  Kernels(const rules::Layer& layer, const PlacedView& placed, const Stream& stream)
      : layer_(layer), placed_(placed), stream_(&stream) {}

  /// Draws for the open slots, and lists the surviving candidates in `undecided`.
  void draw_candidates(Indices open, std::uint32_t attempt, PosedCandidatesView candidates,
                       std::uint32_t* undecided) const;

  /// Binning is a counting sort: `count_bins`, then running totals of `starts`, then `fill_bins`.
  void count_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const;
  void fill_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const;

  /// Places each binned candidate that conflicts with no earlier undecided one.
  void elect(std::uint32_t count, std::uint32_t attempt, PosedCandidatesView candidates, BinsView bins) const;

  /// Lists the binned candidates that are neither placed nor in conflict with a placed one.
  void keep_undecided(std::uint32_t count, PosedCandidatesView candidates, BinsView bins,
                      std::uint32_t* undecided) const;

  /// Counts the candidates over some attempts that keep every rule against what is placed, and lists the first
  /// `capacity` found.
  void look_ahead(Indices open, std::uint32_t first, std::uint32_t attempts, CandidateId* ids,
                  std::uint32_t capacity) const;
  void commit(rules::Span<CandidateId> ids) const;

  void name_refusals(Indices slots, RefusedSlot* refusals) const;
  void collect(Indices slots, Placement* placements) const;

  /// Offers a move to the particles of one colour, in one Metropolis sweep.
  void offer_moves(const rules::MetropolisSweep& plan, rules::Particle* particles, std::uint32_t first,
                   std::uint32_t count, std::uint32_t sweep) const;

 private:
  template <typename Work>
  void for_each(std::uint32_t count, Work work) const;

  rules::Layer layer_;
  PlacedView placed_;
  const Stream* stream_;
};

}  // namespace strew::cuda
