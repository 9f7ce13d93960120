#include "kernels/cpu/cpu_engine.hpp"

#include "kernels/cpu/binned_rounds.hpp"
#include "kernels/cpu/disc_engine.hpp"
#include "kernels/cpu/disc_tile.hpp"
#include "kernels/cpu/fill_rounds.hpp"
#include "kernels/cpu/placements.hpp"
#include "kernels/cpu/posed_engine.hpp"
#include "kernels/cpu/slot_batch.hpp"

namespace strew::cpu {
namespace {

/// The slot's first attempt from `first` on that overlaps nothing; the budget or more if there is none.
std::uint32_t first_clear_attempt(const PlacedSet& placed, const CrowdingTest& overlap, const rules::Slot& slot,
                                  rules::Traits traits, std::uint32_t first, RandomBatch& words) {
  constexpr std::uint32_t kAtOnce = 64;
  const rules::Layer& layer = placed.layer();
  std::array<rules::Candidate, kAtOnce> candidates;
  std::uint32_t clear = rules::attempt_budget(layer);
  for (; layer.collides && first < clear; first += kAtOnce) {
    for (std::uint32_t i = 0; i < kAtOnce; ++i) words.ask(i, slot.id, first + i);
    words.run(layer.slots.key, rules::Stream::kPose, kAtOnce);
    for (std::uint32_t i = 0; i < kAtOnce; ++i) {
      candidates[i] = rules::candidate_from(layer.slots, slot, traits, words[i]);
      candidates[i].slot = first + i;  // Crowding does not read it, so it can carry the attempt.
    }
    placed.for_each_uncrowded(candidates, overlap,
                              [&](const rules::Candidate& candidate) { clear = std::min(clear, candidate.slot); });
  }
  return std::min(first, clear);
}

std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots) {
  const CrowdingTest overlap = placed.test_for(rules::overlap_only(placed.layer()));
  const auto overlaps = [&](const rules::Candidate& candidate) { return placed.crowds(candidate, overlap); };
  std::vector<RefusedSlot> refusals(slots.size());
  parallel_chunks(slots.size(), 256, [&](std::size_t begin, std::size_t end) {
    RandomBatch words;
    const auto skip = [&](const rules::Slot& slot, rules::Traits traits, std::uint32_t first) {
      return first_clear_attempt(placed, overlap, slot, traits, first, words);
    };
    for (std::size_t i = begin; i < end; ++i) {
      refusals[i] = {slots[i], rules::refusal_reason(placed.layer(), slots[i], overlaps, skip)};
    }
  });
  return refusals;
}

class CpuEngine final : public Engine {
 public:
  CpuEngine(const rules::Layer& layer, Tiling tiling, bool tiles_are_blocks)
      : state_(std::make_unique<LayerState>(layer, std::move(tiling))) {
    if (tiles_are_blocks) {
      fill_ = std::make_unique<FillRounds>(*state_);
    } else {
      binned_ = std::make_unique<BinnedRounds>(*state_);
    }
  }

  std::uint32_t open_slots() const override { return fill_ ? fill_->open_slots() : binned_->open_slots(); }

  std::uint32_t run_round(std::uint32_t attempt) override {
    return fill_ ? fill_->run(attempt) : binned_->run(attempt);
  }

  /// The masks keep a fill's late rounds cheaper than looking ahead, and it has no relaxed ones.
  std::uint32_t smallest_worthwhile_round() const override { return fill_ ? 0 : 32; }

  std::optional<std::vector<Proposal>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    state_->placed().expect(static_cast<double>(open_slots()) * (rules::attempt_budget(state_->layer()) - first));
    return binned_->look_ahead(first, attempts);
  }

  void commit(std::span<const Proposal> winners) override { binned_->commit(winners); }

  void finish() override {
    const rules::Slots& slots = state_->layer().slots;
    if (slots.request != rules::Request::kFill) outcome_.refusals = name_refusals(state_->placed(), binned_->open());
    const AttemptMarks marks = state_->placed().take_marks();
    // The outcome then takes pages that are still warm.
    fill_.reset();
    binned_.reset();
    state_.reset();
    outcome_.placements = collect_placements(slots, marks);
  }

  Outcome take_outcome() override { return std::move(outcome_); }

 private:
  std::unique_ptr<LayerState> state_;
  std::unique_ptr<FillRounds> fill_;  // One of these two.
  std::unique_ptr<BinnedRounds> binned_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const rules::Layer& layer, const Tuning& tuning) {
  if (!layer.planar) return make_posed_engine(layer);
  if (fills_with_discs(layer)) return make_disc_engine(layer, tuning);
  if (layer.slots.request == rules::Request::kFill && layer.hash.largest_radius <= layer.hash.usual_radius) {
    if (std::optional<Tiling> blocks = Tiling::of_cell_blocks(layer)) {
      return std::make_unique<CpuEngine>(layer, *std::move(blocks), true);
    }
  }
  return std::make_unique<CpuEngine>(layer, Tiling::fitted(layer, tuning.tile_buckets), false);
}

}  // namespace strew::cpu
