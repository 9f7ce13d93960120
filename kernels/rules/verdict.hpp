// The screen's rules in their order, and the reason that a refused slot is given.
#pragma once

#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// The first rule of the screen that a standing body breaks, if any.
STREW_ENTRY_POINT Reason static_reason(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                       CellClass cell_class, float relaxed);

/// The same for a dart, which it stands only as far as the rules that the hint leaves open can tell.
STREW_ENTRY_POINT Reason look_closer(const Layer& layer, const Dart& dart, CellClass cell_class);

/// For a body or a candidate.
template <typename Object>
STREW_HOST_DEVICE CellClass cell_class_for(const Layer& layer, const Object& object) {
  return cell_class_for(layer.static_constraints.grid, object.at,
                        layer.footprints.list[object.footprint].outer * object.scale);
}

STREW_HOST_DEVICE Reason static_reason(const Layer& layer, const Dart& dart) {
  const CellClass cell_class = cell_class_for(layer, dart.candidate);
  return cell_class.looks_at(CellClass::kLookAtAll) ? look_closer(layer, dart, cell_class) : cell_class.sure_reason();
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const Dart& dart, CellClass cell_class) {
  return cell_class.bits == 0 ||
         (cell_class.sure_reason() == Reason::kNone && look_closer(layer, dart, cell_class) == Reason::kNone);
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const Dart& dart) {
  return passes_static(layer, dart, cell_class_for(layer, dart.candidate));
}

STREW_HOST_DEVICE bool passes_static(const Layer& layer, const Pose& pose, std::uint32_t attempt) {
  const CellClass cell_class = cell_class_for(layer, pose.grounded.body);
  return cell_class.bits == 0 ||
         (cell_class.sure_reason() == Reason::kNone &&
          static_reason(layer, pose.slot, pose.grounded, cell_class, relaxed_share(layer, attempt)) == Reason::kNone);
}

/// Why a slot was never placed: the furthest rule that one of its attempts broke. `screens(dart)` gives its
/// `static_reason`. `overlaps(dart)` tests it against the finished layer, so the answer does not depend on when each
/// back end looked. `next(attempt, furthest)` may skip from an attempt to a later one, over those that surely get no
/// further.
template <typename Screens, typename Overlaps, typename Next>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, const Slot& slot, Screens screens, Overlaps overlaps,
                                        Next next) {
  const Traits traits = any_traits_of(layer.slots, slot);
  Reason furthest = Reason::kNone;
  for (std::uint32_t attempt = 0; furthest < layer.last_reason; ++attempt) {
    attempt = next(attempt, furthest);
    if (attempt >= attempt_budget(layer)) break;
    const Dart dart = throw_dart(layer, slot, traits, attempt);
    // After a collision only an attempt that overlaps nothing can get further.
    if (furthest == Reason::kCollision && overlaps(dart)) continue;
    Reason reason = screens(dart);
    if (reason == Reason::kNone) reason = overlaps(dart) ? Reason::kCollision : Reason::kSpacing;
    furthest = max(furthest, reason);
  }
  return min(furthest, layer.last_reason);
}

/// `overlaps` takes a body.
template <typename Overlaps>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, std::uint32_t index, Overlaps overlaps) {
  return refusal_reason(
      layer, any_slot_at(layer.slots, index), [&](const Dart& dart) { return static_reason(layer, dart); },
      [&](const Dart& dart) { return overlaps(body_of(layer, dart)); },
      [](std::uint32_t attempt, Reason /*furthest*/) { return attempt; });
}

}  // namespace strew::rules

#ifdef __CUDA_ARCH__
#include "kernels/rules/verdict.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
