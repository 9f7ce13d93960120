// The bucket engine's kernels that need only bounds, and so few registers.
#include "kernels/cuda/buckets/screen.hpp"

namespace strew::cuda {
namespace {

template <bool kPlain>
struct ThrowDarts {
  BatchView batch;

  __device__ void operator()(std::uint32_t i) const {
    const rules::Layer& layer = batch.layer;
    const auto [slot, attempt] = draw_of_thread(batch, i);
    if constexpr (kPlain) {
      screen<true>(batch, throw_planar_dart(layer, slot, attempt));
    } else {
      if (!has_its_turn(batch, {slot, attempt})) return;
      const Dart dart = DartThrower(layer, batch.placed.quantizer, slot, attempt).finish<0>();
      if (screen<false>(batch, dart)) batch.unaimed[take_place(&batch.counts->unaimed)] = {slot, dart.draw};
    }
  }
};

struct PlaceAccepted {
  BatchView batch;
  ResultsView results;

  __device__ void operator()(std::uint32_t i) const {
    if (results.decisions[i] != Decision::kAccepted || batch.counts->gave_up != 0) return;
    const QuantizedCandidate accepted = results.candidates[i];
    assert(batch.marks[accepted.id.slot] == kOpen);
    batch.marks[accepted.id.slot] = accepted.id.draw + 1;
    add_to(batch.placed, batch.layer, accepted.object(), accepted.id.slot);
  }
};

struct PlaceEarliest {
  QuantizedList candidates;
  std::uint32_t* marks;
  std::uint32_t* total;  // Counts the slots that were open.

  __device__ bool operator()(std::uint32_t i) const {
    const QuantizedCandidate candidate = candidates[i];
    if (candidate.head.order == QuantizedList::kWithdrawn) return false;
    const CandidateId id = candidate.id;
    for (std::uint32_t expected = kOpen;;) {
      const std::uint32_t mark = atomicCAS(&marks[id.slot], expected, id.draw + 1);
      if (mark == expected || rules::attempt_of(mark - 1) < rules::attempt_of(id.draw)) return mark == kOpen;
      expected = mark;
    }
  }
};

struct KeepUnexplained {
  const std::uint32_t* reasons;
  rules::Reason last_reason;
  Indices slots;
  std::uint32_t* kept;
  BatchCounts* counts;

  __device__ void operator()(std::uint32_t i) const {
    if (static_cast<rules::Reason>(reasons[slots[i]]) < last_reason) kept[take_place(&counts->open)] = slots[i];
  }
};

struct WriteRefusals {
  const std::uint32_t* reasons;
  rules::Reason last_reason;
  Indices slots;
  RefusedSlot* refusals;

  __device__ void operator()(std::uint32_t i) const {
    refusals[i] = {slots[i], rules::min(static_cast<rules::Reason>(reasons[slots[i]]), last_reason)};
  }
};

}  // namespace

void throw_darts(const Stream& stream, const BatchView& batch) {
  const Draws& draws = batch.draws;
  const bool has_buckets = batch.placed.buckets.words > 0;
  if (batch.layer.planar && batch.placed.quantizer.is_plain() && (has_buckets || batch.is_first) &&
      batch.reasons == nullptr && draws.priorities == rules::kPriorities &&
      draws.first_attempt + draws.attempts <= batch.layer.strict_attempts) {
    for_each_async<7>(stream, {draws.threads()}, ThrowDarts<true>{batch});  // With 64 registers it would spill.
  } else {
    for_each_async<4>(stream, {draws.threads()}, ThrowDarts<false>{batch});
  }
}

void place_accepted(const Stream& stream, const BatchView& batch, const ResultsView& results, std::uint32_t expected) {
  for_each_async(stream, {expected, results.count}, PlaceAccepted{batch, results});
}

void place_earliest(const Stream& stream, const BatchView& batch, std::uint32_t expected) {
  // Atomics on one word go one at a time, so each warp takes many candidates before it adds its count to the total.
  for_each_async(stream, {std::min(expected, 32 * kItemThreads * multiprocessors()), &batch.counts->passed},
                 PlaceEarliest{batch.candidates, batch.marks, &batch.counts->placed});
}

void keep_unexplained(const Stream& stream, const BatchView& batch, Indices slots, std::uint32_t* kept) {
  for_each_async(stream, {slots.size},
                 KeepUnexplained{batch.reasons, batch.layer.last_reason, slots, kept, batch.counts});
}

void write_refusals(const Stream& stream, const BatchView& batch, Indices slots, RefusedSlot* refusals) {
  for_each_async(stream, {slots.size}, WriteRefusals{batch.reasons, batch.layer.last_reason, slots, refusals});
}

}  // namespace strew::cuda
