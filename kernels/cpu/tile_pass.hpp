// One round in one tile, in the plain loop's order. Tiles run side by side, so a candidate whose fate may hang on
// another tile is put off, and so is every later one that it might crowd. Those are settled afterwards, again in order.
#pragma once

#include <utility>

#include "kernels/cpu/placed_set.hpp"

namespace strew::cpu {

/// A thread's scratch memory for passes.
class TilePass {
 public:
  explicit TilePass(PlacedSet& placed)
      : placed_(&placed), storage_(1, placed.tiling().shape(), placed.probe().kind()), pending_(storage_.grid(0)) {}

  /// Puts the spots in order of `priority_of(spot)`. Equal ones stay in order of slot.
  template <typename PriorityOf>
  std::span<const Spot> by_priority(std::span<const Spot> spots, PriorityOf priority_of) {
    std::array<std::uint32_t, rules::kPriorities> starts{};
    for (const Spot& spot : spots) ++starts[priority_of(spot)];
    std::uint32_t total = 0;
    for (std::uint32_t& start : starts) total += std::exchange(start, total);
    if (sorted_.size() < spots.size()) sorted_.resize(spots.size());
    for (const Spot& spot : spots) sorted_[starts[priority_of(spot)]++] = spot;
    return {sorted_.data(), spots.size()};
  }

  /// `spots` are the tile's usual candidates and `large` the large ones that reach it, both in order. `source` has
  /// `attempt`, `candidate(spot)` and `passes_screen(spot, candidate)`, and hears `placed(candidate)`.
  template <typename Source>
  void run(std::uint32_t tile, std::span<const Spot> spots, std::span<const rules::Candidate> large,
           const CrowdingTest& test, Source source) {
    const BucketGrid grid = placed_->grid(tile);
    const Tiling& tiling = placed_->tiling();
    for (std::size_t first = 0; first < spots.size(); first += kBatch) {
      const std::size_t end = std::min(first + kBatch, spots.size());
      const std::span<const Spot> kept(thinned_.data(), placed_->thin(grid, test, spots, first, end, thinned_.data()));
      for (std::size_t i = 0; i < kept.size(); ++i) {
        candidates_[i] = source.candidate(kept[i]);
        const std::size_t bucket = tiling.shape().bucket_at(kept[i].x, kept[i].y);
        fetch_soon(grid.states + bucket);
        fetch_soon(grid.sources + bucket * kBucketLanes);
      }
      for (std::size_t i = 0; (i = placed_->sift(grid, test, kept, i, calls_)) < kept.size(); ++i) {
        const Spot& spot = kept[i];
        const rules::Candidate& candidate = candidates_[i];
        if (placed_->crowds_after_sift(tile, spot, candidate, test, calls_) || !source.passes_screen(spot, candidate))
          continue;
        for (; !large.empty() && rules::order_of(large[0]) < rules::order_of(candidate); large = large.subspan(1)) {
          shade(tile, large[0]);
        }
        const std::uint32_t bucket = tiling.shape().bucket_at(spot.x, spot.y);
        if (tiling.on_seam(spot) || grid.full(bucket) || near_pending(spot, test)) {
          put_off(bucket, spot, candidate);
        } else {
          placed_->add_inside(tile, bucket, spot, candidate.slot, source.attempt);
          source.placed(candidate);
        }
      }
    }
    clear_pending();
  }

  /// Everything put off since it was last cleared.
  std::vector<rules::Candidate>& put_off() { return put_off_; }

 private:
  /// Spots thinned at a time. What those of one batch do to each other is left to sifting.
  static constexpr std::size_t kBatch = 64;

  /// Once large candidates could have covered the tile several times over, it is cheaper to put off all that follow.
  bool all_shaded() const { return buckets_shaded_ > 4 * placed_->tiling().shape().buckets(); }

  void shade(std::uint32_t tile, const rules::Candidate& large) {
    if (all_shaded()) return;
    placed_->for_each_bucket_under(tile, large, [&](std::uint32_t bucket) {
      flag_pending(bucket);
      ++buckets_shaded_;
    });
  }

  bool near_pending(const Spot& spot, const CrowdingTest& test) {
    if (all_shaded()) return true;
    const std::uint32_t state = pending_.window_state(placed_->tiling().shape(), spot);
    if (state == 0) return false;
    return (state & BucketGrid::kFlag) != 0 || placed_->sift(pending_, test, {&spot, 1}, 0, calls_) != 0 ||
           calls_.count > 0;
  }

  void flag_pending(std::uint32_t bucket) {
    if (pending_.states[bucket] == 0) touched_.push_back(bucket);
    pending_.states[bucket] |= BucketGrid::kFlag;
  }

  void put_off(std::uint32_t bucket, const Spot& spot, const rules::Candidate& candidate) {
    put_off_.push_back(candidate);
    if (pending_.full(bucket)) {
      flag_pending(bucket);
    } else {
      if (pending_.states[bucket] == 0) touched_.push_back(bucket);
      pending_.add(bucket, spot);
    }
  }

  void clear_pending() {
    for (const std::uint32_t bucket : touched_) {
      std::fill_n(pending_.positions + std::size_t{bucket} * kBucketLanes, kBucketLanes, 0U);
      pending_.states[bucket] = 0;
    }
    touched_.clear();
    buckets_shaded_ = 0;
  }

  PlacedSet* placed_;
  GridStorage storage_;
  BucketGrid pending_;  // What this pass has put off.
  std::vector<std::uint32_t> touched_;
  std::size_t buckets_shaded_ = 0;
  std::vector<rules::Candidate> put_off_;
  std::vector<Spot> sorted_;
  std::array<Spot, kBatch> thinned_;
  std::array<rules::Candidate, kBatch> candidates_;
  CloseCalls calls_;
};

}  // namespace strew::cpu
