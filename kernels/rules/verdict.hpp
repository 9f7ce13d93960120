// The verdict on a candidate: the static constraints in their order, and the reason that a refused slot is given.
#pragma once

#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// For a caller that asks only whether any rule is broken.
constexpr Reason kAnyReason = Reason::kSpacing;

/// The work that the static constraints may skip. The reference loop takes no shortcut.
struct Shortcuts {
  bool flush_floors = false;      // Whether to look for a `FlushFloor`.
  bool lone_sheets = false;       // Whether to ask `stands_on_lone_sheet`.
  Reason enough = Reason::kNone;  // Any broken rule up to this one may be named in place of the first.
};

/// The first static constraint that a standing body breaks, if any. `draw` is the body's final draw.
STREW_ENTRY_POINT Reason static_reason(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                       CellClass cell_class, std::uint32_t draw, Shortcuts shortcuts = {});

/// The first static constraint that a candidate breaks, its `veto` aside. The candidate is grounded only as far as the
/// tests that its cell class needs can tell. `enough` is as in `Shortcuts`.
STREW_ENTRY_POINT Reason exact_static_reason(const Layer& layer, const DrawnCandidate& drawn, CellClass cell_class,
                                             Reason enough = Reason::kNone);

/// The earlier of two broken rules.
STREW_HOST_DEVICE Reason first_of(Reason a, Reason b) {
  return a == Reason::kNone || b == Reason::kNone ? max(a, b) : min(a, b);
}

/// The cell class under a `Body` or a `Candidate`.
template <typename Object>
STREW_HOST_DEVICE CellClass cell_class_for(const Layer& layer, const Object& object) {
  return cell_class_for(layer.static_constraints.grid, object.at,
                        layer.footprints.list[object.footprint].outer * object.scale);
}

STREW_HOST_DEVICE Reason static_reason(const Layer& layer, const DrawnCandidate& drawn) {
  if (drawn.candidate.veto == Reason::kZone) return Reason::kZone;  // No rule comes before it.
  const CellClass cell_class = cell_class_for(layer, drawn.candidate);
  return first_of(drawn.candidate.veto, cell_class.needs_test(CellClass::kTestAll)
                                            ? exact_static_reason(layer, drawn, cell_class)
                                            : cell_class.sure_reason());
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const DrawnCandidate& drawn, CellClass cell_class) {
  if (drawn.candidate.veto != Reason::kNone) return false;
  return cell_class.bits == 0 || (cell_class.sure_reason() == Reason::kNone &&
                                  exact_static_reason(layer, drawn, cell_class, kAnyReason) == Reason::kNone);
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const DrawnCandidate& drawn) {
  return passes_static(layer, drawn, cell_class_for(layer, drawn.candidate));
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const Pose& pose) {
  if (pose.candidate.veto != Reason::kNone) return false;
  const CellClass cell_class = cell_class_for(layer, pose.grounded.body);
  return cell_class.bits == 0 ||
         (cell_class.sure_reason() == Reason::kNone &&
          static_reason(layer, pose.slot, pose.grounded, cell_class, pose.draw) == Reason::kNone);
}

/// Why a slot was never placed: the furthest rule that one of its attempts broke. `static_reason_of(drawn)` gives a
/// candidate's `static_reason`. `overlaps(drawn)` tests a candidate against the finished layer, so the answer does not
/// depend on when each back end looked. `next(attempt, furthest)` may skip to a later attempt, over attempts that
/// surely get no further.
template <typename StaticReason, typename Overlaps, typename Next>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, const Slot& slot, StaticReason static_reason_of,
                                        Overlaps overlaps, Next next) {
  const Traits traits = any_traits_of(layer.slots, slot);
  Reason furthest = Reason::kNone;
  for (std::uint32_t attempt = 0; furthest < layer.last_reason; ++attempt) {
    attempt = next(attempt, furthest);
    if (attempt >= attempt_budget(layer)) break;
    const DrawnCandidate drawn = draw_candidate(layer, slot, traits, attempt);
    // After a collision only an attempt that overlaps nothing can get further.
    if (furthest == Reason::kCollision && overlaps(drawn)) continue;
    Reason reason = static_reason_of(drawn);
    if (reason == Reason::kNone) reason = overlaps(drawn) ? Reason::kCollision : Reason::kSpacing;
    furthest = max(furthest, reason);
  }
  return min(furthest, layer.last_reason);
}

/// Why the slot at `index` was never placed, with no skipping of attempts. `overlaps` takes a body.
template <typename Overlaps>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, std::uint32_t index, Overlaps overlaps) {
  return refusal_reason(
      layer, any_slot_at(layer.slots, index), [&](const DrawnCandidate& drawn) { return static_reason(layer, drawn); },
      [&](const DrawnCandidate& drawn) { return overlaps(body_of(layer, drawn)); },
      [](std::uint32_t attempt, Reason /*furthest*/) { return attempt; });
}

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/rules/verdict.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
