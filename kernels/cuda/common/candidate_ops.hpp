// Device functions on candidate ids, which the fast paths' kernels share. Only .cu files include this header.
#pragma once

#include "kernels/cuda/common/candidate_lists.hpp"
#include "kernels/cuda/common/hard_cases.hpp"

namespace strew::cuda {

/// Appends a candidate to the list that its verdict calls for, if any.
__device__ inline void append(const CandidateListsView& lists, CandidateId id, QuickVerdict verdict) {
  if (verdict == QuickVerdict::kPasses) {
    if (const std::uint32_t at = take_place(&lists.counts->passed); at < lists.capacity) lists.passed[at] = id;
  } else if (verdict == QuickVerdict::kDoubtful) {
    if (const std::uint32_t at = take_place(&lists.counts->doubtful); at < lists.capacity) lists.doubtful[at] = id;
  }
}

/// For a candidate that fails the static constraints: marks its slot absent if that draw decides the slot's existence.
__device__ inline void mark_if_absent(const rules::Layer& layer, CandidateId id, std::uint32_t* marks) {
  if (id.draw == 0 && rules::first_draw_decides_existence(layer)) marks[id.slot] = kAbsent;
}

/// The narrow phase, for two final draws. The code is long, so its callers share one copy.
__device__ __noinline__ inline bool conflict_exactly(const rules::Layer& layer,
                                                     const rules::PairConstraint& pair_constraint, CandidateId a,
                                                     CandidateId b) {
  const bool depth_matters = pair_constraint.stacked && layer.ground_constraints.grounding.embed;
  rules::PairConstraint applied = pair_constraint;
  // Sinking a body is slow, and matters only to a pair that conflicts in plan and stands on different levels.
  for (bool sink = false;; sink = true) {
    applied.stacked = pair_constraint.stacked && (sink || !depth_matters);
    rules::Array<rules::Body, 2> bodies;
#pragma unroll 1
    for (std::uint32_t i = 0; i < 2; ++i) {
      const CandidateId id = i == 0 ? a : b;
      bodies[i] = rules::body_of(layer, rules::candidate_of_final_draw(layer, id.slot, id.draw), sink);
    }
    if (!rules::conflicts(layer.footprints, applied, bodies[0], bodies[1])) return false;
    if (sink || !depth_matters ||
        rules::floors_are_one_level(bodies[0].interval(), bodies[1].interval(), pair_constraint.level_gap)) {
      return true;
    }
  }
}

/// The narrow phase for a strict round.
__device__ inline bool conflict_exactly(const rules::Layer& layer, CandidateId a, CandidateId b) {
  return conflict_exactly(layer, layer.pair_constraint, a, b);
}

}  // namespace strew::cuda
