// One round in one tile, in the plain loop's order. Tiles run side by side, so a candidate whose fate may hang on
// another tile is put off, and so is every later one that it might crowd. Those are settled afterwards.
#pragma once

#include <utility>

#include "kernels/cpu/placed_set.hpp"

namespace strew::cpu {

/// A thread's scratch memory for passes.
class TilePass {
 public:
  explicit TilePass(PlacedSet& placed)
      : placed_(&placed), storage_(1, placed.tiling().shape(), placed.probe().kind()), pending_(storage_.grid(0)) {}

  /// Puts the spots in order of `priority_of(i)`. Equal ones stay in order of slot.
  template <typename PriorityOf>
  std::span<const Spot> by_priority(std::span<const Spot> spots, PriorityOf priority_of) {
    std::array<std::uint32_t, rules::kPriorities> starts{};
    for (std::size_t i = 0; i < spots.size(); ++i) ++starts[priority_of(i)];
    std::uint32_t total = 0;
    for (std::uint32_t& start : starts) total += std::exchange(start, total);
    if (sorted_.size() < spots.size()) sorted_.resize(spots.size());
    for (std::size_t i = 0; i < spots.size(); ++i) sorted_[starts[priority_of(i)]++] = spots[i];
    return {sorted_.data(), spots.size()};
  }

  /// `spots` are the tile's usual candidates and `large` the large ones that reach it, both in order. `source` has
  /// `attempt`, `order_of(spot)`, `candidate(spot)` and `passes_screen(spot, candidate)`. Of an unscreened spot it
  /// hears `placed(candidate)`; any other's source is its slot. Returns how many it placed.
  template <typename Source>
  std::uint32_t run(std::uint32_t tile, std::span<const Spot> spots, std::span<const rules::Candidate> large,
                    const CrowdingTest& test, Source source) {
    const BucketGrid grid = placed_->grid(tile);
    const GridShape shape = placed_->tiling().shape();
    std::size_t total = 0;
    for (std::size_t first = 0; first < spots.size(); first += Thinned::kBatch) {
      placed_->thin(grid, test, spots.subspan(first), nullptr, thinned_);
      placed_->marks().with_array([&](const auto* marks) {
        for (const Spot& spot : std::span(thinned_.spots.data(), thinned_.count)) {
          grid.prefetch(shape.bucket_at(spot.x, spot.y));
          if ((spot.source & Spot::kUnscreened) == 0) fetch_soon(marks + spot.source);
        }
      });
      std::size_t added = 0;
      for (std::size_t i = 0; i < thinned_.count; ++i) {
        const Spot& spot = thinned_.spots[i];
        for (; !large.empty() && rules::order_of(large[0]) < source.order_of(spot); large = large.subspan(1))
          shade(tile, large[0]);
        const std::uint32_t bucket = shape.bucket_at(spot.x, spot.y);
        const bool plain = !thinned_.has_close_calls[i] && (spot.source & Spot::kUnscreened) == 0 &&
                           pending_.window_state(shape, spot) == 0 && !placed_->near_spilled(tile, spot) &&
                           !must_wait(grid, bucket, spot);
        if (plain) {
          placed_->add_inside(tile, bucket, spot, spot.source, source.attempt);
        } else if (!look_closer(tile, spot, thinned_.has_close_calls[i], test, source)) {
          continue;
        }
        pending_.states[bucket] |= kFresh;
        fresh_[added++] = bucket;
      }
      for (const std::uint32_t bucket : std::span(fresh_.data(), added)) pending_.states[bucket] &= kNotFresh;
      total += added;
    }
    clear_pending();
    return static_cast<std::uint32_t>(total);
  }

  /// Everything put off since it was last cleared.
  std::vector<rules::Candidate>& put_off() { return put_off_; }

 private:
  /// In a pending bucket's state: the tile's own has gained an object since the batch was thinned.
  static constexpr std::uint8_t kFresh = 0x40;
  static constexpr std::uint8_t kNotFresh = 0xFF - kFresh;

  /// True if it was placed.
  template <typename Source>
  bool look_closer(std::uint32_t tile, const Spot& spot, bool has_close_calls, const CrowdingTest& test,
                   const Source& source) {
    const BucketGrid& grid = placed_->grid(tile);
    const GridShape& shape = placed_->tiling().shape();
    const std::uint32_t nearby = pending_.window_state(shape, spot);
    calls_.count = 0;
    if ((has_close_calls || (nearby & kFresh) != 0) && !placed_->sift(grid, test, spot, calls_)) return false;
    const bool unscreened = (spot.source & Spot::kUnscreened) != 0;
    const std::uint32_t bucket = shape.bucket_at(spot.x, spot.y);
    const bool waits = must_wait(grid, bucket, spot) || near_pending(nearby, spot, test);
    if (calls_.count == 0 && !unscreened && !waits && !placed_->near_spilled(tile, spot)) {
      placed_->add_inside(tile, bucket, spot, spot.source, source.attempt);
      return true;
    }
    const rules::Candidate candidate = source.candidate(spot);
    if (placed_->crowds_after_sift(tile, spot, candidate, test, calls_) ||
        (unscreened && !source.passes_screen(spot, candidate))) {
      return false;
    }
    if (waits) {
      put_off(bucket, spot, candidate);
      return false;
    }
    placed_->add_inside(tile, bucket, spot, candidate.slot, source.attempt);
    if (unscreened) source.placed(candidate);
    return true;
  }

  bool must_wait(const BucketGrid& grid, std::uint32_t bucket, const Spot& spot) const {
    return placed_->tiling().on_seam(spot) || grid.full(bucket) || all_shaded();
  }

  /// Once large candidates could have covered the tile several times over, it is cheaper to put off all that follow.
  bool all_shaded() const { return buckets_shaded_ > most_shaded_; }

  void shade(std::uint32_t tile, const rules::Candidate& large) {
    if (all_shaded()) return;
    placed_->for_each_bucket_under(tile, large, [&](std::uint32_t bucket) {
      flag_pending(bucket);
      ++buckets_shaded_;
    });
  }

  bool near_pending(std::uint32_t state, const Spot& spot, const CrowdingTest& test) {
    return (state & kNotFresh) != 0 &&
           ((state & BucketGrid::kFlag) != 0 || !placed_->sift(pending_, test, spot, pending_calls_) ||
            pending_calls_.count > 0);
  }

  void flag_pending(std::uint32_t bucket) {
    if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
    pending_.states[bucket] |= BucketGrid::kFlag;
  }

  void put_off(std::uint32_t bucket, const Spot& spot, const rules::Candidate& candidate) {
    put_off_.push_back(candidate);
    if (pending_.full(bucket)) {
      flag_pending(bucket);
    } else {
      if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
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
  std::size_t most_shaded_ = 4 * placed_->tiling().shape().buckets();
  std::vector<rules::Candidate> put_off_;
  std::vector<Spot> sorted_;
  Thinned thinned_;
  std::array<std::uint32_t, Thinned::kBatch> fresh_{};
  CloseCalls calls_;
  CloseCalls pending_calls_;
};

}  // namespace strew::cpu
