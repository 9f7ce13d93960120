// Trial draws, which show how much of a layer's ground is legal. No placement depends on them.
#pragma once

#include "kernels/rules/verdict.hpp"

namespace strew::rules {

/// What one trial found.
struct Finding {
  Reason reason = Reason::kNone;
  float lean = 0;  // Of a legal draw.
};

/// One of `trials` draws that are spread evenly over the layer's zones, or its part of them.
STREW_HOST_DEVICE DrawnCandidate trial_candidate(const Layer& layer, std::uint32_t trial, std::uint32_t trials) {
  const Slots& slots = layer.slots;
  const Words words = random_words(slots.key, Stream::kGroundSample, trial, 0);
  Slot slot = any_slot_at(slots, static_cast<std::uint32_t>(std::uint64_t{trial} * slots.count / trials));
  // Ranks are stratified, so a slot that is asked for is seldom far off.
  while (!is_asked_for(slots, slot) && slot.index + 1 < slots.count) slot = slot_at(slots, slot.index + 1);
  const Traits traits = any_traits_of(slots, slot);
  if (!layer.planar) return draw_candidate(layer, slot, traits, trial);
  DrawnCandidate drawn{candidate_from(slots, slot, traits, words, 0)};
  const Box& part = layer.static_constraints.part;
  if (holds(part, everywhere().low) && holds(part, everywhere().high))
    drawn.candidate.at = point_in_zone(slots, slot.zone, words);
  return drawn;
}

/// Each trial is numbered as an attempt of its own, so the layer must not relax.
STREW_HOST_DEVICE Finding finding_of(const Layer& layer, std::uint32_t trial, std::uint32_t trials) {
  assert(layer.relax == 0);
  const DrawnCandidate drawn = trial_candidate(layer, trial, trials);
  const Reason reason = static_reason(layer, drawn);
  const bool leans = reason == Reason::kNone && layer.ground_constraints.max_lean > 0;
  return {reason, leans ? length(body_of(layer, drawn, false).lean) : 0};
}

}  // namespace strew::rules
