#include "kernels/cpu/buckets/look_ahead.hpp"

#include "kernels/cpu/buckets/quantized_batch.hpp"
#include "kernels/cpu/common/per_thread.hpp"

namespace strew::cpu {
namespace {

/// A thread's scratch memory.
class LookAheadScratch {
 public:
  explicit LookAheadScratch(const PlacedSet& placed) : placed_(&placed) {}

  /// Calls `visit(drawn)` for each of the batch's draws that conflicts with nothing placed. Draws that fail the static
  /// constraints may be left out.
  template <typename Visit>
  void for_each_clear(SlotBatch& batch, const PairTest& test, Visit visit) {
    std::size_t count = 0;
    if (placed_->is_worth_filtering() || FinalDrawBatch::is_needed(placed_->layer())) {
      located_.locate(*placed_, batch);
      for (const std::uint8_t i : located_.viable(*placed_, batch, test)) candidates_[count++] = batch.drawn(i);
    } else {
      batch.make_candidates(candidates_);
      count = batch.size();
    }
    placed_->for_each_clear({candidates_.data(), count}, test, visit);
  }

  /// The slot's first attempt from `first` on that may get past a collision; the budget or more if there is none.
  std::uint32_t first_clear_attempt(std::uint32_t slot, std::uint32_t first, const PairTest& overlap) {
    constexpr std::uint32_t kAtOnce = 128;
    const rules::Layer& layer = placed_->layer();
    std::array<std::uint32_t, kAtOnce> copies{};
    copies.fill(slot);
    std::uint32_t clear = rules::attempt_budget(layer);
    if (!layer.collides || first >= clear) return first;
    for_each_batch(layer, std::span(copies).first(std::min(kAtOnce, clear - first)), [&](SlotBatch& batch) {
      for (; first < clear; first += kAtOnce) {
        batch.draw_each([&](std::size_t i) { return first + static_cast<std::uint32_t>(i); });
        for_each_clear(batch, overlap,
                       [&](const rules::DrawnCandidate& drawn) { clear = std::min(clear, drawn.attempt()); });
      }
    });
    return clear;
  }

 private:
  const PlacedSet* placed_;
  QuantizedBatch located_;
  SlotBatch::Field<rules::DrawnCandidate> candidates_;
};

}  // namespace

std::vector<rules::DrawnCandidate> look_ahead(const PlacedSet& placed, std::span<const std::uint32_t> slots,
                                              std::uint32_t first, std::uint32_t attempts) {
  const rules::Layer& layer = placed.layer();
  // A task takes a batch of slots through some of the attempts.
  const std::size_t batches = chunk_count(slots.size(), SlotBatch::kSize);
  const std::size_t span =
      (placed.has_large() ? 1024 : 8192) / std::clamp<std::size_t>(slots.size(), 1, SlotBatch::kSize);
  std::vector<rules::DrawnCandidate> candidates;
  std::mutex candidates_mutex;
  PerThread<LookAheadScratch> scratches;
  parallel_for(batches * chunk_count(attempts, span), [&](std::size_t task) {
    const std::size_t begin = task % batches * SlotBatch::kSize;
    const std::size_t end = std::min(begin + SlotBatch::kSize, slots.size());
    const auto own_first = static_cast<std::uint32_t>(first + task / batches * span);
    const auto own_end = static_cast<std::uint32_t>(std::min<std::size_t>(own_first + span, first + attempts));
    std::vector<rules::DrawnCandidate> found;
    LookAheadScratch& scratch = scratches.local(placed);
    for_each_batch(layer, slots.subspan(begin, end - begin), [&](SlotBatch& batch) {
      for (std::uint32_t attempt = own_first; attempt < own_end; ++attempt) {
        batch.draw(attempt);
        scratch.for_each_clear(batch, placed.test_for(rules::pair_constraint_at(layer, attempt)),
                               [&](const rules::DrawnCandidate& drawn) {
                                 if (rules::passes_static(layer, drawn)) found.push_back(drawn);
                               });
      }
    });
    const std::scoped_lock lock(candidates_mutex);
    candidates.insert(candidates.end(), found.begin(), found.end());
  });
  return candidates;
}

std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots) {
  const rules::Layer& layer = placed.layer();
  const PairTest overlap = placed.test_for(rules::overlap_only(layer));
  std::vector<RefusedSlot> refusals(slots.size());
  PerThread<LookAheadScratch> scratches;
  parallel_chunks(slots.size(), 64, [&](std::size_t begin, std::size_t end) {
    LookAheadScratch& scratch = scratches.local(placed);
    for (std::size_t i = begin; i < end; ++i) {
      rules::Reason so_far = rules::Reason::kNone;
      const auto static_reason_of = [&](const rules::DrawnCandidate& drawn) {
        // A draw that surely gets no further than an earlier one needs no exact test.
        const rules::Reason sure = rules::cell_class_for(layer, drawn.candidate).sure_reason();
        return sure != rules::Reason::kNone && sure <= so_far ? sure : rules::static_reason(layer, drawn);
      };
      const auto overlaps = [&](const rules::DrawnCandidate& drawn) {
        return placed.conflicts(placed.exact_of(drawn), overlap);
      };
      const auto next = [&](std::uint32_t attempt, rules::Reason furthest) {
        so_far = furthest;
        return furthest == rules::Reason::kCollision ? scratch.first_clear_attempt(slots[i], attempt, overlap)
                                                     : attempt;
      };
      refusals[i] = {slots[i], rules::refusal_reason(layer, rules::any_slot_at(layer.slots, slots[i]), static_reason_of,
                                                     overlaps, next)};
    }
  });
  return refusals;
}

}  // namespace strew::cpu
