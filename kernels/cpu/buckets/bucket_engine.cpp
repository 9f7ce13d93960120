#include "kernels/cpu/buckets/bucket_engine.hpp"

#include "kernels/cpu/buckets/binned_rounds.hpp"
#include "kernels/cpu/buckets/fill_rounds.hpp"
#include "kernels/cpu/buckets/look_ahead.hpp"
#include "kernels/cpu/common/placements.hpp"

namespace strew::cpu {
namespace {

class BucketEngine final : public Engine {
 public:
  BucketEngine(const rules::Layer& layer, Atlas atlas, Tiling tiling, bool tiles_are_blocks)
      : state_(std::make_unique<LayerState>(layer, std::move(atlas), std::move(tiling))) {
    if (tiles_are_blocks) {
      fill_ = std::make_unique<FillRounds>(*state_);
    } else {
      binned_ = std::make_unique<BinnedRounds>(*state_);
    }
  }

  std::string_view name() const override { return "buckets"; }
  std::uint32_t open_slots() const override { return fill_ ? fill_->open_slots() : binned_->open_slots(); }

  std::uint32_t run_round(std::uint32_t attempt) override {
    return fill_ ? fill_->run(attempt) : binned_->run(attempt);
  }

  /// The coverage masks keep a fill's late rounds cheaper than looking ahead, and a fill has no relaxed rounds.
  std::uint32_t smallest_worthwhile_round() const override { return fill_ ? 0 : 32; }

  std::optional<std::vector<rules::DrawnCandidate>> look_ahead(std::uint32_t first, std::uint32_t attempts) override {
    assert(binned_);
    state_->placed().expect(static_cast<double>(open_slots()) * (rules::attempt_budget(state_->layer()) - first));
    return cpu::look_ahead(state_->placed(), binned_->open(), first, attempts);
  }

  void commit(std::span<const rules::DrawnCandidate> winners) override { binned_->commit(winners); }

  void finish() override {
    const rules::Layer& layer = state_->layer();
    if (!layer.slots.saturates) outcome_.refusals = name_refusals(state_->placed(), binned_->open());
    const AttemptMarks marks = state_->placed().take_marks();
    // The outcome then takes pages that are still warm.
    fill_.reset();
    binned_.reset();
    state_.reset();
    outcome_.placements = collect_placements(layer, marks);
  }

  Outcome take_outcome() override { return std::move(outcome_); }

 private:
  std::unique_ptr<LayerState> state_;
  std::unique_ptr<FillRounds> fill_;  // Exactly one of `fill_` and `binned_` is set.
  std::unique_ptr<BinnedRounds> binned_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Engine> make_bucket_engine(const rules::Layer& layer, const Tuning& tuning) {
  Atlas atlas(layer);
  std::optional<Tiling> blocks;
  if (layer.slots.request == rules::Request::kFill && !layer.slots.in_runs && !has_large_objects(layer))
    blocks = Tiling::of_cell_blocks(layer);
  Tiling tiling = blocks ? *blocks : Tiling::fitted(layer, atlas, tuning.tile_buckets);
  return std::make_unique<BucketEngine>(layer, std::move(atlas), std::move(tiling), blocks.has_value());
}

}  // namespace strew::cpu
