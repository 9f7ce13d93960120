#include "kernels/cpu/cpu_engine.hpp"

#include <numeric>

#include "kernels/cpu/binned_rounds.hpp"
#include "kernels/cpu/fill_rounds.hpp"
#include "kernels/cpu/slot_batch.hpp"

namespace strew::cpu {
namespace {

/// Rounds only note each slot's attempt. Drawing the position again costs less than a scattered write of it would.
PageBuffer<Placement> collect_placements(const PlacedSet& state) {
  constexpr std::size_t kChunk = 16384;
  const rules::Slots& slots = state.layer().slots;
  std::vector<std::size_t> starts(chunk_count(slots.count, kChunk) + 1);
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    std::uint32_t count = 0;
    for (auto slot = static_cast<std::uint32_t>(begin); slot < end; ++slot) count += state.holds(slot) ? 1U : 0U;
    starts[begin / kChunk] = count;
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});

  PageBuffer<Placement> placements(starts.back());
  parallel_chunks(slots.count, kChunk, [&](std::size_t begin, std::size_t end) {
    SlotBatch batch(slots);
    std::array<std::uint32_t, SlotBatch::kSize> placed{};
    Placement* next = placements.data() + starts[begin / kChunk];
    for (auto slot = static_cast<std::uint32_t>(begin); slot < end;) {
      std::size_t count = 0;
      for (; slot < end && count < placed.size(); ++slot) {
        placed[count] = slot;
        count += state.holds(slot) ? 1U : 0U;
      }
      batch.select({placed.data(), count});
      batch.draw_each([&](std::size_t i) { return state.attempt_of(placed[i]); });
      for (std::size_t i = 0; i < count; ++i) *next++ = {batch.position(i), placed[i], state.attempt_of(placed[i])};
    }
  });
  return placements;
}

std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots) {
  const CrowdingTest overlap = placed.test_for(rules::overlap_only(placed.layer()));
  const auto overlaps = [&](const rules::Candidate& candidate) { return placed.crowds(candidate, overlap); };
  std::vector<RefusedSlot> refusals(slots.size());
  parallel_chunks(slots.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      refusals[i] = {slots[i], rules::refusal_reason(placed.layer(), slots[i], overlaps)};
    }
  });
  return refusals;
}

class CpuEngine final : public Engine {
 public:
  CpuEngine(const rules::Layer& layer, Tiling tiling, bool tiles_are_blocks) : state_(layer, std::move(tiling)) {
    if (tiles_are_blocks) {
      fill_ = std::make_unique<FillRounds>(state_);
    } else {
      binned_ = std::make_unique<BinnedRounds>(state_);
    }
  }

  std::uint32_t open_slots() const override {
    return fill_ ? fill_->open_slots() : static_cast<std::uint32_t>(binned_->open().size());
  }

  std::uint32_t run_round(std::uint32_t attempt) override {
    return fill_ ? fill_->run(attempt) : binned_->run(attempt);
  }

  /// The masks keep a fill's late rounds cheaper than looking ahead, and it has no relaxed ones.
  std::uint32_t smallest_worthwhile_round() const override { return fill_ ? 0 : 128; }

  std::optional<std::vector<Proposal>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    return binned_->look_ahead(first, attempts);
  }

  void commit(std::span<const Proposal> winners) override {
    if (winners.empty()) return;
    for (const Proposal& winner : winners) state_.placed().add(winner.candidate, winner.attempt);
    binned_->close_placed_slots();
  }

  void finish() override {
    if (state_.layer().slots.request != rules::Request::kFill) {
      outcome_.refusals = name_refusals(state_.placed(), binned_->open());
    }
    fill_.reset();
    binned_.reset();
    outcome_.placements = collect_placements(state_.placed());
  }

  Outcome take_outcome() override { return std::move(outcome_); }

 private:
  LayerState state_;
  std::unique_ptr<FillRounds> fill_;  // One of these two.
  std::unique_ptr<BinnedRounds> binned_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const rules::Layer& layer, const Tuning& tuning) {
  if (layer.slots.request == rules::Request::kFill && layer.hash.largest_radius <= layer.hash.usual_radius) {
    if (std::optional<Tiling> blocks = Tiling::of_cell_blocks(layer)) {
      return std::make_unique<CpuEngine>(layer, *std::move(blocks), true);
    }
  }
  return std::make_unique<CpuEngine>(layer, Tiling::fitted(layer, tuning.tile_buckets), false);
}

}  // namespace strew::cpu
