// The bucket engine's kernels that run the shared rules, on the draws that bounds leave in doubt.
#include "kernels/cuda/buckets/screen.hpp"

namespace strew::cuda {
namespace {

/// A thread's searches for a floor in one launch. A draw that needs more goes on in the next launch.
constexpr std::uint32_t kSearchesAtOnce = 48;

struct ThrowExactDarts {
  BatchView batch;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id = draw_of_thread(batch, i);
    if (has_its_turn(batch, id)) screen<false>(batch, throw_exact_dart(batch.layer, id.slot, id.draw));
  }
};

struct SearchForFloors {
  BatchView batch;

  __device__ void operator()(std::uint32_t i) const {
    const CandidateId id = batch.unaimed[i];
    if (id.slot == kWithdrawn) return;
    const Dart dart = DartThrower(batch.layer, batch.placed.quantizer, id.slot, id.draw).finish<kSearchesAtOnce>();
    batch.unaimed[i] = {screen<false>(batch, dart) ? id.slot : kWithdrawn, dart.draw};
  }
};

/// The narrow phase against the placed set. It gathers a few close calls at a time, so that a warp's lanes test theirs
/// together.
__device__ __noinline__ bool conflicts_with_placed(const BatchView& batch, const QuantizedCandidate& candidate,
                                                   const rules::PairConstraint& pair_constraint) {
  constexpr std::uint32_t kAtOnce = 8;
  if (batch.is_first || !pair_constraint.applies()) return false;
  const PairLimits limits = batch.placed.quantizer.limits_of(pair_constraint);
  for (std::uint32_t done = 0;; done += kAtOnce) {
    rules::Array<std::uint32_t, kAtOnce> slots;
    std::uint32_t seen = 0;
    const auto gather = [&](const std::uint32_t* slot) {
      if (seen - done < kAtOnce) slots[seen - done] = *slot;
      ++seen;
    };
    if (surely_conflicts<false>(batch.layer, batch.placed, limits, candidate.object(), gather)) return true;
    for (std::uint32_t i = 0; i < min(seen - done, kAtOnce); ++i) {
      if (conflict_exactly(batch.layer, pair_constraint, candidate.id, {slots[i], batch.marks[slots[i]] - 1}))
        return true;
    }
    if (seen - done <= kAtOnce) return false;
  }
}

struct CheckDoubtful {
  BatchView batch;
  std::uint32_t* total;  // Counts the withdrawn candidates.

  __device__ bool operator()(std::uint32_t i) const {
    const rules::Layer& layer = batch.layer;
    const std::uint32_t entry = batch.doubtful[i];
    const std::uint32_t index = entry & ~BatchView::kHasCloseCalls;
    const QuantizedCandidate candidate = batch.candidates[index];
    const CandidateId id = candidate.id;
    bool fails = entry != index &&
                 conflicts_with_placed(batch, candidate, rules::pair_constraint_at(layer, rules::attempt_of(id.draw)));
    if ((!fails || decides_existence(layer, id.draw)) &&
        !rules::passes_static(layer, rules::candidate_of_final_draw(layer, id.slot, id.draw))) {
      mark_if_absent(layer, id, batch.marks);
      fails = true;
    }
    if (fails) batch.candidates.heads[index].order = QuantizedList::kWithdrawn;
    return fails;
  }
};

/// `rules::refusal_reason` for one attempt. A reason is a maximum, so the attempts may go in any order, and a stale
/// read only repeats work.
struct RaiseReasons {
  BatchView batch;

  __device__ void operator()(std::uint32_t i) const {
    using rules::Reason;
    const rules::Layer& layer = batch.layer;
    const QuantizedCandidate candidate = batch.candidates[i];
    const CandidateId id = candidate.id;
    const auto so_far = static_cast<Reason>(*static_cast<volatile std::uint32_t*>(&batch.reasons[id.slot]));
    if (so_far >= layer.last_reason) return;
    const bool has_collided = so_far >= Reason::kCollision;
    // A draw that conflicts with nothing was refused by a static constraint, and none of those is past a collision.
    if (has_collided &&
        (conflicts_with_placed(batch, candidate, rules::overlap_only(layer)) ||
         !conflicts_with_placed(batch, candidate, rules::pair_constraint_at(layer, rules::attempt_of(id.draw))))) {
      return;
    }
    const rules::DrawnCandidate drawn = rules::candidate_of_final_draw(layer, id.slot, id.draw);
    const rules::CellClass cell_class = rules::cell_class_for(layer, drawn.candidate);
    Reason reason = cell_class.needs_test(rules::CellClass::kTestAll)
                        ? rules::exact_static_reason(layer, drawn, cell_class, so_far)
                        : cell_class.sure_reason();
    reason = rules::first_of(reason, drawn.candidate.veto);
    if (reason == Reason::kNone) {
      const bool overlaps = layer.last_reason < Reason::kSpacing ||
                            (!has_collided && conflicts_with_placed(batch, candidate, rules::overlap_only(layer)));
      reason = overlaps ? Reason::kCollision : Reason::kSpacing;
    }
    if (reason > so_far) atomicMax(&batch.reasons[id.slot], static_cast<std::uint32_t>(reason));
  }
};

}  // namespace

void throw_exact_darts(const Stream& stream, const BatchView& batch) {
  const std::uint32_t at_once = hard_cases_at_once(batch.layer);
  for (std::uint32_t first = 0; first < batch.draws.threads(); first += at_once) {
    if (first > 0) stream.wait();
    obey_cancel_gate();
    spread_async(stream, first, std::min(batch.draws.threads() - first, at_once), 1, ThrowExactDarts{batch});
  }
}

void search_for_floors(const Stream& stream, const BatchView& batch) {
  for (std::uint32_t searched = 0; searched <= batch.layer.slots.redraws; searched += kSearchesAtOnce) {
    if (searched > 0) {
      stream.wait();
      obey_cancel_gate();
    }
    for_each_hard_case(stream, batch.layer, batch.draws.threads(), &batch.counts->unaimed, SearchForFloors{batch});
  }
}

void check_doubtful(const Stream& stream, const BatchView& batch) {
  for_each_hard_case(stream, batch.layer, batch.draws.threads(), &batch.counts->doubtful,
                     CheckDoubtful{batch, &batch.counts->withdrawn});
}

void raise_reasons(const Stream& stream, const BatchView& batch) {
  // To name the first broken rule, a draw must often take the slowest tests, which placing it would have skipped.
  const std::uint32_t min_lanes = batch.layer.ground.has_meshes && batch.layer.pair_constraint.stacked ? 4 : 1;
  for_each_hard_case(stream, batch.layer, batch.draws.threads(), &batch.counts->passed, RaiseReasons{batch}, min_lanes);
}

}  // namespace strew::cuda
