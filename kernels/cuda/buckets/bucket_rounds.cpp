// The driver of the bucket engine.
#include "kernels/cuda/buckets/bucket_rounds.hpp"

#include "kernels/cuda/buckets/batch.hpp"

namespace strew::cuda {
namespace {

/// Most refused slots meet their furthest reason at once. The others take so many times more attempts in each batch.
constexpr std::uint32_t kRefusalGrowth = 8;

/// True if a draw's floor may take a search of the stack of floors, after its dart is thrown.
bool has_stacks_of_floors(const rules::Layer& layer) {
  return !needs_all_rules(layer) &&
         (layer.ground_constraints.choice.sheet == rules::FloorChoice::kSeveral || !layer.site_choices.empty());
}

class BucketRounds final : public FastPath {
 public:
  explicit BucketRounds(const LayerHandles& handles)
      : handles_(handles),
        schedule_(*handles.layer, ConflictResolver::kMaxRounds, handles.is_nearly_full),
        placed_(handles),
        open_(handles.layer->slots.count),
        still_open_(handles.layer->slots.count),
        halves_(2 * std::size_t{schedule_.capacity()}),
        doubtful_(schedule_.capacity()),
        unaimed_(has_stacks_of_floors(*handles.layer) ? schedule_.capacity() : 0),
        primitives_(handles.layer->slots.count, *handles.stream),
        progress_{.open = handles.layer->slots.count} {
    if (handles.layer->pair_constraint.applies())
      resolver_.emplace(handles, placed_.view().quantizer, schedule_.capacity());
  }

  std::string_view name() const override { return "cuda_buckets"; }

  Progress advance() override {
    while (schedule_.rounds() == progress_.attempts) run_batch(schedule_.next(progress_.open));
    progress_.attempts = schedule_.rounds();
    return progress_;
  }

  DeviceBuffer<RefusedSlot> name_refusals() override {
    const rules::Layer& layer = *handles_.layer;
    if (layer.slots.saturates || progress_.open == 0) return {};
    const Stream& stream = *handles_.stream;
    resolver_.reset();
    const DeviceBuffer<std::uint32_t> reasons(layer.slots.count);
    stream.fill_bytes_async(reasons.data(), reasons.size(), 0);
    BatchView batch = view_of({});
    batch.reasons = reasons.data();
    // These batches have no other use for the doubtful list.
    std::array lists{still_open_.data(), doubtful_.data()};
    Indices unexplained{open_.data(), progress_.open};
    const std::uint32_t budget = rules::attempt_budget(layer);
    for (std::uint32_t first = 0; first < budget && !unexplained.empty(); std::swap(lists[0], lists[1])) {
      const std::uint32_t attempts = std::min(
          {std::max((kRefusalGrowth - 1) * first, 2U), budget - first, schedule_.capacity() / unexplained.size});
      unexplained = {lists[0], explain(batch, unexplained, first, attempts, lists[0])};
      first += attempts;
    }
    DeviceBuffer<RefusedSlot> refusals(progress_.open);
    write_refusals(stream, batch, {open_.data(), progress_.open}, refusals.data());
    return refusals;
  }

 private:
  BatchView view_of(const Draws& draws) const {
    return {
        .layer = *handles_.device_layer,
        .placed = placed_.view(),
        .is_first = progress_.placed == 0 || !handles_.layer->pair_constraint.applies(),
        .marks = handles_.marks,
        .open = draws.first_attempt == 0 ? nullptr : open_.data(),
        .draws = draws,
        .candidates = {halves_.data(), reinterpret_cast<QuantizedList::Tail*>(halves_.data() + schedule_.capacity())},
        .doubtful = doubtful_.data(),
        .unaimed = unaimed_.data(),
        .counts = counts_.data(),
        .reasons = nullptr};
  }

  void list_candidates(const BatchView& batch) const {
    handles_.stream->fill_bytes_async(counts_.data(), 1, 0);
    (needs_all_rules(*handles_.layer) ? throw_exact_darts : throw_darts)(*handles_.stream, batch);
    if (unaimed_.size() > 0) search_for_floors(*handles_.stream, batch);
  }

  BatchCounts wait_for_counts() const {
    BatchCounts counts;
    handles_.stream->download(std::span(&counts, 1), counts_.data());
    obey_cancel_gate();
    return counts;
  }

  void run_batch(const Draws& draws) {
    assert(draws.threads() > 0 && draws.threads() <= schedule_.capacity());
    const Stream& stream = *handles_.stream;
    const BatchView batch = view_of(draws);
    // Relaxed rounds may pass far more than the last batch did, and the estimate must not starve them of threads.
    const double share = std::max(schedule_.passing_share(), handles_.layer->relax > 0 ? 1.0 / 16 : 1.0 / 256);
    const auto expected = static_cast<std::uint32_t>(share * draws.expected_count());
    list_candidates(batch);
    check_doubtful(stream, batch);
    if (resolver_) {
      const ResultsView results =
          resolver_->run_async(batch.candidates, batch.doubtful, batch.counts,
                               {draws.first_attempt, expected, draws.attempts > 1, placed_.is_clumped()});
      place_accepted(stream, batch, results, expected);
    } else {
      place_earliest(stream, batch, expected);
    }
    const bool ends_round = Schedule::ends_round(draws, progress_.open);
    if (ends_round)
      primitives_.keep_open_async(handles_.marks, {batch.open, progress_.open}, still_open_.data(),
                                  &batch.counts->open);

    const BatchCounts counts = wait_for_counts();
    if (counts.gave_up != 0) {
      assert(draws.threads() > 1);
      schedule_.note_too_large(draws);
      return;
    }
    schedule_.note_done(draws, progress_.open, counts.passed - counts.withdrawn);
    progress_.placed += counts.placed;
    if (!ends_round) return;
    std::swap(open_, still_open_);
    progress_.open = counts.open;
  }

  /// Raises the slots' reasons by some of their attempts. Lists the slots whose reasons could go further in `kept`, and
  /// returns their number.
  std::uint32_t explain(BatchView batch, Indices slots, std::uint32_t first, std::uint32_t attempts,
                        std::uint32_t* kept) const {
    const auto at_once = std::max(static_cast<std::uint32_t>(schedule_.max_throws() / attempts), 1U);
    batch.open = slots.data;
    for (std::uint32_t done = 0;; wait_for_counts()) {
      batch.draws = {.first_attempt = first,
                     .attempts = attempts,
                     .first_open = done,
                     .open = std::min(at_once, slots.size - done)};
      list_candidates(batch);
      raise_reasons(*handles_.stream, batch);
      done += batch.draws.open;
      if (done == slots.size) break;
    }
    keep_unexplained(*handles_.stream, batch, slots, kept);
    return wait_for_counts().open;
  }

  LayerHandles handles_;
  Schedule schedule_;
  PlacedSet placed_;
  DeviceBuffer<std::uint32_t> open_;  // In order of slot.
  DeviceBuffer<std::uint32_t> still_open_;
  DeviceBuffer<QuantizedCandidate::Head> halves_;  // Both arrays of the list of candidates.
  DeviceBuffer<std::uint32_t> doubtful_;
  DeviceBuffer<CandidateId> unaimed_;
  DeviceBuffer<BatchCounts> counts_{1};
  std::optional<ConflictResolver> resolver_;
  Primitives primitives_;
  Progress progress_;
};

}  // namespace

std::unique_ptr<FastPath> make_bucket_rounds(const LayerHandles& handles) {
  return std::make_unique<BucketRounds>(handles);
}

}  // namespace strew::cuda
