#include "kernels/cpu/buckets/tile_pass.hpp"

#include <utility>

namespace strew::cpu {

std::span<const Spot> TilePass::by_priority(std::span<const Spot> spots, const std::uint8_t* priorities) {
  std::array<std::uint32_t, rules::kPriorities> starts{};
  for (std::size_t i = 0; i < spots.size(); ++i) ++starts[priorities[i]];
  std::uint32_t total = 0;
  for (std::uint32_t& start : starts) total += std::exchange(start, total);
  if (sorted_.size() < spots.size()) sorted_.resize(spots.size());
  for (std::size_t i = 0; i < spots.size(); ++i) sorted_[starts[priorities[i]]++] = spots[i];
  return {sorted_.data(), spots.size()};
}

std::uint64_t TilePass::order_of(const Spot& spot, std::uint32_t attempt) const {
  return placed_->layer().slots.in_cells() ? rules::order_of(placed_->dart_of(spot.index(), attempt).candidate)
                                           : spot.index();
}

void TilePass::shade(std::uint32_t tile, const Object& large) {
  if (all_shaded()) return;
  placed_->for_each_bucket_under(tile, large, [&](std::uint32_t bucket) {
    flag_pending(bucket);
    ++buckets_shaded_;
  });
}

bool TilePass::near_pending(std::uint32_t state, const Spot& spot, const PairTest& test) {
  return (state & kNotFresh) != 0 &&
         ((state & BucketGrid::kFlag) != 0 ||
          !placed_->sift(pending_, test, spot, placed_->height_of(spot), pending_calls_) || pending_calls_.count > 0);
}

void TilePass::flag_pending(std::uint32_t bucket) {
  if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
  pending_.states[bucket] |= BucketGrid::kFlag;
}

void TilePass::put_off(std::uint32_t bucket, const Spot& spot, const rules::Dart& dart) {
  put_off_.push_back(dart);
  if (pending_.full(bucket)) {
    flag_pending(bucket);
  } else {
    if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
    pending_.add(bucket, spot, placed_->height_of(spot));
  }
}

void TilePass::clear_pending() {
  for (const std::uint32_t bucket : touched_) {
    std::fill_n(pending_.positions + std::size_t{bucket} * kBucketLanes, kBucketLanes, 0U);
    pending_.states[bucket] = 0;
  }
  touched_.clear();
  buckets_shaded_ = 0;
}

/// True if it was placed.
bool TilePass::look_closer(std::uint32_t tile, const Spot& spot, bool has_close_calls, const PairTest& test,
                           std::uint32_t attempt) {
  const BucketGrid& grid = placed_->grid(tile);
  const GridShape& shape = placed_->tiling().shape();
  const std::uint32_t nearby = pending_.window_state(shape, spot);
  calls_.count = 0;
  if ((has_close_calls || (nearby & kFresh) != 0) && !placed_->sift(grid, test, spot, placed_->height_of(spot), calls_))
    return false;
  const bool unchecked = (spot.source & Spot::kUnchecked) != 0;
  const std::uint32_t bucket = shape.bucket_at(spot.x, spot.y);
  const bool waits = must_wait(grid, bucket, spot) || near_pending(nearby, spot, test);
  const bool needs_body = calls_.count > 0 || placed_->near_spilled(tile, spot);
  if (needs_body || unchecked || waits) {
    // What the close calls need is sent for in two steps, while this one is thrown and stood.
    const std::span lanes = std::span(calls_.lanes).first(calls_.count);
    for (const std::uint32_t lane : lanes) fetch_soon(grid.sources + lane);
    const rules::Dart dart = placed_->dart_of(spot.index(), attempt);
    for (const std::uint32_t lane : lanes) placed_->marks().fetch(grid.sources[lane]);
    if ((needs_body && placed_->crowds_in_narrow_phase(tile, spot, placed_->object_of(dart), test, calls_)) ||
        (unchecked && !rules::passes_static(placed_->layer(), dart, placed_->cell_class_for_located(dart)))) {
      return false;
    }
    if (waits) {
      put_off(bucket, spot, dart);
      return false;
    }
  }
  placed_->add_inside(tile, bucket, spot, attempt);
  return true;
}

std::uint32_t TilePass::run(std::uint32_t tile, std::span<const Spot> spots, std::span<const Object> large,
                            const PairTest& test, std::uint32_t attempt) {
  const BucketGrid grid = placed_->grid(tile);
  const GridShape shape = placed_->tiling().shape();
  std::size_t total = 0;
  for (std::size_t first = 0; first < spots.size(); first += Survivors::kBatch) {
    placed_->thin(grid, test, spots.subspan(first), nullptr, placed_->heights(), survivors_);
    for (const Spot& spot : std::span(survivors_.spots.data(), survivors_.count)) {
      grid.prefetch(shape.bucket_at(spot.x, spot.y));
      placed_->marks().fetch(spot.index());
    }
    std::size_t added = 0;
    for (std::size_t i = 0; i < survivors_.count; ++i) {
      const Spot& spot = survivors_.spots[i];
      if (!large.empty()) {
        for (const std::uint64_t order = order_of(spot, attempt); !large.empty() && large[0].order() < order;
             large = large.subspan(1))
          shade(tile, large[0]);
      }
      const std::uint32_t bucket = shape.bucket_at(spot.x, spot.y);
      const bool plain = !survivors_.has_close_calls[i] && (spot.source & Spot::kUnchecked) == 0 &&
                         pending_.window_state(shape, spot) == 0 && !placed_->near_spilled(tile, spot) &&
                         !must_wait(grid, bucket, spot);
      if (plain) {
        placed_->add_inside(tile, bucket, spot, attempt);
      } else if (!look_closer(tile, spot, survivors_.has_close_calls[i], test, attempt)) {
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

}  // namespace strew::cpu
