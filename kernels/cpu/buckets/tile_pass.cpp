#include "kernels/cpu/buckets/tile_pass.hpp"

#include <utility>

namespace strew::cpu {

std::span<const QuantizedCandidate> TilePass::by_priority(std::span<const QuantizedCandidate> candidates,
                                                          const std::uint8_t* priorities) {
  std::array<std::uint32_t, rules::kPriorities> starts{};
  for (std::size_t i = 0; i < candidates.size(); ++i) ++starts[priorities[i]];
  std::uint32_t total = 0;
  for (std::uint32_t& start : starts) total += std::exchange(start, total);
  if (sorted_.size() < candidates.size()) sorted_.resize(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) sorted_[starts[priorities[i]]++] = candidates[i];
  return {sorted_.data(), candidates.size()};
}

std::uint64_t TilePass::order_of(const QuantizedCandidate& quantized, std::uint32_t attempt) const {
  return placed_->layer().slots.in_cells()
             ? rules::order_of(placed_->candidate_of(quantized.index(), attempt).candidate)
             : quantized.index();
}

void TilePass::shade(std::uint32_t tile, const ExactCandidate& large) {
  if (all_shaded()) return;
  placed_->for_each_bucket_under(tile, large, [&](std::uint32_t bucket) {
    flag_pending(bucket);
    ++buckets_shaded_;
  });
}

bool TilePass::near_pending(std::uint32_t state, const QuantizedCandidate& quantized, const PairTest& test) {
  return (state & kNotFresh) != 0 &&
         ((state & BucketGrid::kFlag) != 0 ||
          !placed_->test_one(pending_, test, quantized, placed_->height_of(quantized), pending_calls_) ||
          pending_calls_.count > 0);
}

void TilePass::flag_pending(std::uint32_t bucket) {
  if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
  pending_.states[bucket] |= BucketGrid::kFlag;
}

void TilePass::defer(std::uint32_t bucket, const QuantizedCandidate& quantized, const rules::DrawnCandidate& drawn) {
  deferred_.push_back(drawn);
  if (pending_.full(bucket)) {
    flag_pending(bucket);
  } else {
    if ((pending_.states[bucket] & kNotFresh) == 0) touched_.push_back(bucket);
    pending_.add(bucket, quantized, placed_->height_of(quantized));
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

/// Rejects, defers or places a candidate that the filter could not settle. True if the candidate was placed.
bool TilePass::place_carefully(std::uint32_t tile, const QuantizedCandidate& quantized, bool has_close_calls,
                               const PairTest& test, std::uint32_t attempt) {
  const BucketGrid& grid = placed_->grid(tile);
  const GridShape& shape = placed_->tiling().shape();
  const std::uint32_t nearby = pending_.window_state(shape, quantized);
  calls_.count = 0;
  if ((has_close_calls || (nearby & kFresh) != 0) &&
      !placed_->test_one(grid, test, quantized, placed_->height_of(quantized), calls_))
    return false;
  const bool unchecked = (quantized.source & QuantizedCandidate::kUnchecked) != 0;
  const std::uint32_t bucket = shape.bucket_at(quantized.x, quantized.y);
  const bool waits = must_wait(grid, bucket, quantized) || near_pending(nearby, quantized, test);
  const bool needs_body = calls_.count > 0 || placed_->near_spilled(tile, quantized);
  if (needs_body || unchecked || waits) {
    // The close calls' data is prefetched in two steps, while this candidate is drawn again and grounded.
    const std::span lanes = std::span(calls_.lanes).first(calls_.count);
    for (const std::uint32_t lane : lanes) fetch_soon(grid.sources + lane);
    const rules::DrawnCandidate drawn = placed_->candidate_of(quantized.index(), attempt);
    for (const std::uint32_t lane : lanes) placed_->marks().fetch(grid.sources[lane]);
    if ((needs_body && placed_->conflicts_in_narrow_phase(tile, quantized, placed_->exact_of(drawn), test, calls_)) ||
        (unchecked && !rules::passes_static(placed_->layer(), drawn, placed_->cell_class_for_located(drawn)))) {
      return false;
    }
    if (waits) {
      defer(bucket, quantized, drawn);
      return false;
    }
  }
  placed_->add_inside(tile, bucket, quantized, attempt);
  return true;
}

std::uint32_t TilePass::run(std::uint32_t tile, std::span<const QuantizedCandidate> candidates,
                            std::span<const ExactCandidate> large, const PairTest& test, std::uint32_t attempt) {
  assert(std::ranges::is_sorted(large, {}, &ExactCandidate::order));
  assert(placed_->layer().slots.in_cells() || std::ranges::is_sorted(candidates, {}, &QuantizedCandidate::index));
  const BucketGrid grid = placed_->grid(tile);
  const GridShape shape = placed_->tiling().shape();
  std::size_t total = 0;
  for (std::size_t first = 0; first < candidates.size(); first += Survivors::kBatch) {
    placed_->filter(grid, test, candidates.subspan(first), nullptr, placed_->heights(), survivors_);
    for (const QuantizedCandidate& quantized : std::span(survivors_.candidates.data(), survivors_.count)) {
      grid.prefetch(shape.bucket_at(quantized.x, quantized.y));
      placed_->marks().fetch(quantized.index());
    }
    std::size_t added = 0;
    for (std::size_t i = 0; i < survivors_.count; ++i) {
      const QuantizedCandidate& quantized = survivors_.candidates[i];
      if (!large.empty()) {
        for (const std::uint64_t order = order_of(quantized, attempt); !large.empty() && large[0].order() < order;
             large = large.subspan(1))
          shade(tile, large[0]);
      }
      const std::uint32_t bucket = shape.bucket_at(quantized.x, quantized.y);
      const bool plain = !survivors_.has_close_calls[i] && (quantized.source & QuantizedCandidate::kUnchecked) == 0 &&
                         pending_.window_state(shape, quantized) == 0 && !placed_->near_spilled(tile, quantized) &&
                         !must_wait(grid, bucket, quantized);
      if (plain) {
        placed_->add_inside(tile, bucket, quantized, attempt);
      } else if (!place_carefully(tile, quantized, survivors_.has_close_calls[i], test, attempt)) {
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
