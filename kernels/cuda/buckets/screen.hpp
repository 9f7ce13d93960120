// What the bounds say of a dart, and the lists that it joins. Only .cu files include this header.
#pragma once

#include "kernels/cuda/buckets/batch.hpp"
#include "kernels/cuda/buckets/broad_phase.hpp"
#include "kernels/cuda/buckets/dart.hpp"
#include "kernels/cuda/common/candidate_ops.hpp"

namespace strew::cuda {

/// The slot and attempt of one of the batch's threads.
__device__ inline CandidateId draw_of_thread(const BatchView& batch, std::uint32_t i) {
  const Draws& draws = batch.draws;
  const std::uint32_t place = draws.first_open + i / draws.attempts;
  return {batch.open == nullptr ? place : batch.open[place], draws.first_attempt + i % draws.attempts};
}

/// False if the batch takes only some of a round's priorities, and not this draw's.
__device__ inline bool has_its_turn(const BatchView& batch, CandidateId id) {
  if (batch.draws.priorities == rules::kPriorities) return true;
  const rules::Slots& slots = batch.layer.slots;
  const rules::Words words =
      rules::random_words(slots.key, rules::Stream::kPose, rules::slot_at(slots, id.slot).id, id.draw);
  return rules::priority_from(slots, words) - batch.draws.first_priority < batch.draws.priorities;
}

/// True if this draw must meet the static constraints even if it conflicts.
__device__ inline bool decides_existence(const rules::Layer& layer, std::uint32_t draw) {
  return draw == 0 && rules::first_draw_decides_existence(layer);
}

/// No static constraint that comes after this one can be the first that the dart breaks. `kNone` if it may break none.
__device__ inline rules::Reason failure_of(const Quantizer& quantizer, const Dart& dart) {
  if (!quantizer.holds(dart.candidate.at)) return rules::Reason::kZone;
  return dart.state == Dart::State::kMissed ? rules::Reason::kMask : dart.cell_class.sure_reason();
}

/// True if the placed set surely rules the dart out. Else it sets `close` if the narrow phase has to decide.
template <bool kPlain>
__device__ bool is_crowded_out(const BatchView& batch, const Dart& dart, const QuantizedObject& object, bool& close) {
  const rules::Layer& layer = batch.layer;
  const Quantizer& quantizer = batch.placed.quantizer;
  const bool explains = !kPlain && batch.reasons != nullptr;
  const PairLimits limits = kPlain     ? quantizer.strict
                            : explains ? quantizer.limits_of(rules::overlap_only(layer))
                                       : quantizer.limits_at(layer, rules::attempt_of(dart.draw));
  if (!surely_conflicts<kPlain>(layer, batch.placed, limits, object, [&](const std::uint32_t*) { close = true; }))
    return false;
  close = true;
  const bool may_be_absent =
      dart.state == Dart::State::kRough || dart.cell_class.needs_test(rules::CellClass::kTestAll);
  return explains || !may_be_absent || !decides_existence(layer, dart.draw);
}

/// Drops the dart, or lists it as a candidate. Returns true, and does neither, if its floor must be searched for first.
/// `kPlain` promises a planar layer in a strict round, and what it does for `BroadPhase`.
template <bool kPlain>
__device__ bool screen(const BatchView& batch, const Dart& dart) {
  using rules::CellClass;
  using rules::Reason;
  if (dart.state == Dart::State::kUnaimed) return true;
  const rules::Layer& layer = batch.layer;
  const Quantizer& quantizer = batch.placed.quantizer;
  const rules::Candidate& candidate = dart.candidate;
  const std::uint32_t attempt = kPlain ? dart.draw : rules::attempt_of(dart.draw);
  const bool explains = !kPlain && batch.reasons != nullptr;
  const Reason so_far = explains ? static_cast<Reason>(batch.reasons[candidate.slot]) : Reason::kNone;
  const Reason failure = failure_of(quantizer, dart);
  if (failure != Reason::kNone && (!explains || failure <= so_far)) {
    if (!explains) mark_if_absent(layer, {candidate.slot, dart.draw}, batch.marks);
    return false;
  }

  QuantizedObject object;
  bool close = false;
  if (failure == Reason::kNone) {
    object = {quantizer.locate(candidate.at), quantizer.pack(candidate, dart.lean), dart.height};
    // After a collision only a draw that overlaps nothing can get further.
    const bool pairs_matter = !batch.is_first && (!explains || (so_far >= Reason::kCollision && layer.collides));
    if (pairs_matter && is_crowded_out<kPlain>(batch, dart, object, close)) return false;
    if (dart.state == Dart::State::kRough) return true;
  }

  const std::uint32_t index = take_place(&batch.counts->passed);
  batch.candidates.store(index,
                         QuantizedCandidate::of(object, candidate, dart.draw, attempt - batch.draws.first_attempt));
  if (explains) return false;
  const CellClass cell_class = rules::narrowed(layer.static_constraints.grid, candidate.at,
                                               rules::outer_radius(layer.footprints, candidate), dart.cell_class);
  if (close || cell_class.needs_test(CellClass::kTestAll))
    batch.doubtful[take_place(&batch.counts->doubtful)] = index | (close ? BatchView::kHasCloseCalls : 0);
  return false;
}

}  // namespace strew::cuda
