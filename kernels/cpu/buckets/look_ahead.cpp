#include "kernels/cpu/buckets/look_ahead.hpp"

#include "kernels/cpu/buckets/spot_batch.hpp"
#include "kernels/cpu/common/per_thread.hpp"

namespace strew::cpu {
namespace {

/// A thread's scratch memory.
class Lookout {
 public:
  explicit Lookout(const PlacedSet& placed) : placed_(&placed) {}

  /// Calls `visit(dart)` for each of the batch's draws that nothing crowds, but for some that fail the screen.
  template <typename Visit>
  void for_each_uncrowded(SlotBatch& batch, const PairTest& test, Visit visit) {
    std::size_t count = 0;
    if (placed_->is_worth_filtering() || LandingBatch::is_needed(placed_->layer())) {
      located_.locate(*placed_, batch);
      for (const std::uint8_t i : located_.hopeful(*placed_, batch, test)) darts_[count++] = batch.dart(i);
    } else {
      batch.make_darts(darts_);
      count = batch.size();
    }
    placed_->for_each_uncrowded({darts_.data(), count}, test, visit);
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
        for_each_uncrowded(batch, overlap, [&](const rules::Dart& dart) { clear = std::min(clear, dart.attempt()); });
      }
    });
    return clear;
  }

 private:
  const PlacedSet* placed_;
  SpotBatch located_;
  SlotBatch::Field<rules::Dart> darts_;
};

}  // namespace

std::vector<Proposal> look_ahead(const PlacedSet& placed, std::span<const std::uint32_t> slots, std::uint32_t first,
                                 std::uint32_t attempts) {
  const rules::Layer& layer = placed.layer();
  // A task takes a batch of slots through some of the attempts.
  const std::size_t batches = chunk_count(slots.size(), SlotBatch::kSize);
  const std::size_t span =
      (placed.has_large() ? 1024 : 8192) / std::clamp<std::size_t>(slots.size(), 1, SlotBatch::kSize);
  std::vector<Proposal> proposals;
  std::mutex proposals_mutex;
  PerThread<Lookout> lookouts;
  parallel_for(batches * chunk_count(attempts, span), [&](std::size_t task) {
    const std::size_t begin = task % batches * SlotBatch::kSize;
    const std::size_t end = std::min(begin + SlotBatch::kSize, slots.size());
    const auto own_first = static_cast<std::uint32_t>(first + task / batches * span);
    const auto own_end = static_cast<std::uint32_t>(std::min<std::size_t>(own_first + span, first + attempts));
    std::vector<Proposal> found;
    Lookout& lookout = lookouts.local(placed);
    for_each_batch(layer, slots.subspan(begin, end - begin), [&](SlotBatch& batch) {
      for (std::uint32_t attempt = own_first; attempt < own_end; ++attempt) {
        batch.draw(attempt);
        lookout.for_each_uncrowded(batch, placed.test_for(rules::pair_constraint_at(layer, attempt)),
                                   [&](const rules::Dart& dart) {
                                     if (rules::passes_static(layer, dart)) found.push_back(dart);
                                   });
      }
    });
    const std::scoped_lock lock(proposals_mutex);
    proposals.insert(proposals.end(), found.begin(), found.end());
  });
  return proposals;
}

std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots) {
  const rules::Layer& layer = placed.layer();
  const PairTest overlap = placed.test_for(rules::overlap_only(layer));
  std::vector<RefusedSlot> refusals(slots.size());
  PerThread<Lookout> lookouts;
  parallel_chunks(slots.size(), 64, [&](std::size_t begin, std::size_t end) {
    Lookout& lookout = lookouts.local(placed);
    for (std::size_t i = begin; i < end; ++i) {
      rules::Reason so_far = rules::Reason::kNone;
      const auto screens = [&](const rules::Dart& dart) {
        // One that surely gets no further needs no closer look.
        const rules::Reason sure = rules::cell_class_for(layer, dart.candidate).sure_reason();
        return sure != rules::Reason::kNone && sure <= so_far ? sure : rules::static_reason(layer, dart);
      };
      const auto overlaps = [&](const rules::Dart& dart) { return placed.crowds(placed.object_of(dart), overlap); };
      const auto next = [&](std::uint32_t attempt, rules::Reason furthest) {
        so_far = furthest;
        return furthest == rules::Reason::kCollision ? lookout.first_clear_attempt(slots[i], attempt, overlap)
                                                     : attempt;
      };
      refusals[i] = {slots[i],
                     rules::refusal_reason(layer, rules::any_slot_at(layer.slots, slots[i]), screens, overlaps, next)};
    }
  });
  return refusals;
}

}  // namespace strew::cpu
