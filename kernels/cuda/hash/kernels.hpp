// The kernels of a round. Lists that atomics append to are in no order, and nothing reads an order from them.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::cuda {

/// A slot's mark: open, absent, or one more than the attempt that placed it.
constexpr std::uint32_t kOpen = 0;
constexpr std::uint32_t kAbsent = ~0U;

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

/// The candidates of a round that pass the screen and all that was placed before it.
struct PosedCandidatesView {
  rules::Body* bodies;
  std::uint64_t* orders;
};

/// The undecided contenders by bucket: those of bucket b are `sorted[starts[b]]` up to `sorted[starts[b + 1]]`.
struct BinsView {
  rules::HashTable table;
  std::uint32_t* starts;
  std::uint32_t* sorted;
};

struct CandidateId {
  std::uint32_t slot = 0;
  std::uint32_t attempt = 0;
};

using Indices = rules::Span<std::uint32_t>;

/// Launches on one stream for one layer. No call waits.
class Kernels {
 public:
  Kernels(const rules::Layer& layer, const PlacedView& placed, const Stream& stream)
      : layer_(layer), placed_(placed), stream_(&stream) {}

  /// Draws for the open slots, and lists the contenders in `undecided`.
  void draw_candidates(Indices open, std::uint32_t attempt, PosedCandidatesView candidates,
                       std::uint32_t* undecided) const;

  /// Binning is a counting sort: these two, with running totals of `starts` between them.
  void count_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const;
  void fill_bins(Indices undecided, PosedCandidatesView candidates, BinsView bins) const;

  /// Places each binned contender that no earlier undecided one crowds.
  void elect(std::uint32_t count, std::uint32_t attempt, PosedCandidatesView candidates, BinsView bins) const;

  /// Lists the binned contenders that have neither won nor lost to a winner.
  void keep_undecided(std::uint32_t count, PosedCandidatesView candidates, BinsView bins,
                      std::uint32_t* undecided) const;

  /// Counts the proposals over some attempts, and lists the first `capacity` found.
  void look_ahead(Indices open, std::uint32_t first, std::uint32_t attempts, CandidateId* ids,
                  std::uint32_t capacity) const;
  void commit(rules::Span<CandidateId> ids) const;

  void name_refusals(Indices slots, RefusedSlot* refusals) const;
  void collect(Indices slots, Placement* placements) const;

  /// One turn of one sweep of a shake.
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
