// Device functions on candidate ids, which the fast paths' kernels share. Only .cu files include this header.
#pragma once

#include "kernels/cuda/common/candidate_lists.hpp"
#include "kernels/cuda/runtime/launch.hpp"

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
  if (id.attempt == 0 && rules::first_draw_decides_existence(layer)) marks[id.slot] = kAbsent;
}

/// The narrow phase, for a close call in a strict round. The code is long, so its callers share one copy.
__device__ __noinline__ inline bool conflict_exactly(const rules::Layer& layer, CandidateId a, CandidateId b) {
  const auto body = [&](CandidateId id) { return rules::posed_candidate(layer, id.slot, id.attempt).body; };
  return rules::conflicts(layer.footprints, layer.pair_constraint, body(a), body(b));
}

}  // namespace strew::cuda
