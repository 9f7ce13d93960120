// The screen's rules in their order, and the reason that a refused slot is given.
#pragma once

#include "kernels/rules/pose.hpp"

namespace strew::rules {

/// True if the top face of the parent holds the footprint and `margin` about it.
STREW_OUT_OF_LINE bool on_top_face(const Footprints& footprints, const Body& parent, const Body& body, float margin) {
  const Section top = top_face_of(footprints, parent);
  const Convex<double> shape = shape_of(footprints, body, to_units<double>(body.at - parent.at));
  const float radius = outer_radius(footprints, body);
  const double kept =
      shape.margin + static_cast<double>(margin + kSlack * (radius + margin + outer_radius(footprints, parent)));
  const double per_unit = 1 / (static_cast<double>(parent.scale) * rise_of(convert<double>(parent.lean)));
  for (std::uint32_t i = 0; i < shape.corners.size; ++i) {
    if (!top.holds(top.own(shape.corner(i)), kept * per_unit)) return false;
  }
  // An arc is held to the polygon about it.
  constexpr std::uint32_t kSides = 16;
  for (std::uint32_t i = 0; shape.half_disc && i < kSides; ++i) {
    const Vec<double> out =
        direction<double>((2 * i + 1) * ((1U << 30) / kSides)) * (1.005 * static_cast<double>(shape.corners[1].x));
    if (!top.holds(top.own(shape.origin + shape.x_axis * out.x + shape.y_axis * out.y), kept * per_unit)) return false;
  }
  return true;
}

/// Takes a standing body through the screen, looking only at what the hint leaves open.
class Screening {
 public:
  STREW_HOST_DEVICE Screening(const Layer& layer, const Slot& slot, const Stance& stance, Hint hint, float relaxed)
      : layer_(&layer), slot_(&slot), stance_(&stance), hint_(hint), relaxed_(relaxed) {}

  /// For a layer whose footing does not matter.
  STREW_HOST_DEVICE Reason in_plan() const {
    return in_its_zone() ? or_sure(proximities(Reason::kExcluded, Reason::kCollision)) : Reason::kZone;
  }

  STREW_HOST_DEVICE Reason in_full() const {
    if (!in_its_zone() || !on_its_parent()) return Reason::kZone;
    Reason reason = proximities(Reason::kExcluded, Reason::kExcluded);
    if (reason == Reason::kNone && open(Reason::kNoGround)) reason = ground();
    if (reason == Reason::kNone) reason = proximities(Reason::kHeadroom, Reason::kHeadroom);
    if (reason == Reason::kNone && open(Reason::kContext) && !in_context()) reason = Reason::kContext;
    if (reason == Reason::kNone && open(Reason::kObstacle) &&
        in_wall(layer_->footprints, layer_->ground, *stance_, layer_->touching)) {
      reason = Reason::kObstacle;
    }
    return or_sure(reason == Reason::kNone ? proximities(Reason::kObstacle, Reason::kCollision) : reason);
  }

 private:
  STREW_HOST_DEVICE bool open(Reason reason) const {
    return hint_.sure_reason() == Reason::kNone || reason < hint_.sure_reason();
  }
  STREW_HOST_DEVICE Reason or_sure(Reason reason) const {
    return reason == Reason::kNone ? hint_.sure_reason() : reason;
  }
  STREW_HOST_DEVICE Body contained() const {
    return layer_->screen.pivot_only ? pivot_of(stance_->body) : stance_->body;
  }

  STREW_HOST_DEVICE const Body& support() const { return layer_->slots.supports[slot_->anchor].body; }

  /// It may overlap this object and that one's ancestors.
  STREW_HOST_DEVICE std::uint32_t nearest_kin() const {
    if (layer_->screen.parents.empty() || slot_->anchor == kNoAnchor) return kNoBody;
    return layer_->slots.request == Request::kAround ? support().serial
                                                     : layer_->slots.anchors[slot_->anchor].body.serial;
  }

  STREW_HOST_DEVICE bool in_its_zone() const {
    const Screen& screen = layer_->screen;
    if (screen.zones.empty()) return stance_->body.at.x < to_ticks({kNowhere, 0}).x / 2;
    return !hint_.looks_at(Hint::kLookAtZone) ||
           in_zone(layer_->footprints, screen.zones[slot_->zone], contained(), screen.margin, screen.tolerance);
  }

  STREW_HOST_DEVICE bool on_its_parent() const {
    return !stance_->floor.on_top || on_top_face(layer_->footprints, support(), contained(), layer_->screen.margin);
  }

  STREW_HOST_DEVICE Storey storey_for(Reason reason) const {
    const Storey own = stance_->body.storey();
    return reason == Reason::kHeadroom ? Storey{0, own.high, own.ground + layer_->footing.headroom} : own;
  }

  STREW_HOST_DEVICE Reason proximities(Reason first, Reason last) const {
    const Screen& screen = layer_->screen;
    for (std::uint32_t i = 0; i < screen.proximities.size; ++i) {
      const Proximity& rule = screen.proximities[i];
      if (rule.reason > last || !open(rule.reason)) break;
      if (rule.reason < first || !hint_.looks_at(Hint::look_at(i))) continue;
      // Built whole and passed by reference: to copy fields that were just written stalls a CPU.
      const InScope scope{.reason = rule.reason,
                          .storey = storey_for(rule.reason),
                          .level_gap = layer_->ground.level_gap,
                          .owners = rule.region.owners,
                          .parents = screen.parents,
                          .parent = nearest_kin()};
      if (!keeps(layer_->footprints, rule, stance_->body, relaxed_, scope)) return rule.reason;
    }
    return Reason::kNone;
  }

  /// A base that is beyond the edge of its floor hangs, whatever `contain` allows.
  STREW_HOST_DEVICE bool overhangs() const {
    if (!layer_->screen.pivot_only || layer_->footing.grounding.max_gap == kInfinity) return false;
    const Footprints& footprints = layer_->footprints;
    return stance_->floor.on_top
               ? !on_top_face(footprints, support(), stance_->body, 0)
               : !keeps_to_surface(footprints, layer_->ground, stance_->floor, stance_->body, 0, layer_->touching);
  }

  STREW_HOST_DEVICE Reason ground() const {
    const Footprints& footprints = layer_->footprints;
    const Ground& ground = layer_->ground;
    const Screen& screen = layer_->screen;
    const Floor& floor = stance_->floor;
    if (!floor.found) return Reason::kNoGround;
    if (!floor.on_top) {
      if (!keeps_to_surface(footprints, ground, floor, contained(), screen.margin, screen.tolerance))
        return Reason::kNoGround;
      if (on_nogo(footprints, ground, floor, stance_->body, layer_->touching)) return Reason::kNogo;
    }
    if (const Reason reason = floor_reason(layer_->footing, floor); reason != Reason::kNone) return reason;
    if (!passes_mask(*layer_, *slot_, stance_->body.at)) return Reason::kMask;
    if (stance_->hangs || overhangs()) return Reason::kGrounding;
    const double headroom = headroom_of(footprints, layer_->footing, *stance_);
    return under_ceiling(footprints, ground, *stance_, headroom, layer_->touching) ? Reason::kHeadroom : Reason::kNone;
  }

  STREW_HOST_DEVICE bool in_context() const {
    const ContextRule& rule = layer_->footing.context;
    const auto wanted = static_cast<std::uint8_t>(rule.require | rule.avoid);
    return wanted == 0 || !hint_.looks_at(Hint::kLookAtContext) ||
           suits(rule, tags_of(layer_->footprints, layer_->ground, stance_->body, stance_->floor, rule, wanted));
  }

  const Layer* layer_;
  const Slot* slot_;
  const Stance* stance_;
  Hint hint_;
  float relaxed_;
};

STREW_HOST_DEVICE Hint hint_for(const Layer& layer, const Body& body) {
  return hint_for(layer.screen.grid, body.at, outer_radius(layer.footprints, body));
}

/// The first rule of the screen that a standing body breaks, if any.
STREW_OUT_OF_LINE Reason screen_reason(const Layer& layer, const Slot& slot, const Stance& stance, Hint hint,
                                       float relaxed) {
  return Screening(layer, slot, stance, hint, relaxed).in_full();
}

STREW_HOST_DEVICE Reason screen_reason(const Layer& layer, const Pose& pose, std::uint32_t attempt) {
  const Hint hint = hint_for(layer, pose.stance.body);
  if (!hint.looks_at(Hint::kLookAtAll)) return hint.sure_reason();
  return screen_reason(layer, pose.slot, pose.stance, hint, relaxed_share(layer, attempt));
}

STREW_HOST_DEVICE bool passes_screen(const Layer& layer, const Pose& pose, std::uint32_t attempt) {
  return hint_for(layer, pose.stance.body).sure_reason() == Reason::kNone &&
         screen_reason(layer, pose, attempt) == Reason::kNone;
}

/// The closer look at a planar layer's candidate.
STREW_OUT_OF_LINE Reason look_closer(const Layer& layer, const Candidate& candidate, Hint hint, std::uint32_t attempt) {
  const Slot slot = layer.footing.mask.values.empty() ? count_slot(layer.slots, candidate.slot)
                                                      : slot_at(layer.slots, candidate.slot);
  if (!layer.footing.matters) {
    const Stance stance{.body = body_of(layer.footprints, candidate), .floor = {}, .lean = {}};
    return Screening(layer, slot, stance, hint, relaxed_share(layer, attempt)).in_plan();
  }
  const Floor floor = floor_of_sheet(layer.ground, layer.footing.choice.sheet, candidate.at);
  const Body upright = body_of(layer.footprints, candidate);
  return screen_reason(layer, slot, stance_on(layer, upright, floor, layer.footing.heights_matter), hint,
                       relaxed_share(layer, attempt));
}

/// These two are for a planar layer, and give what its pose would.
STREW_HOST_DEVICE Reason screen_reason(const Layer& layer, const Candidate& candidate, std::uint32_t attempt) {
  const Hint hint = hint_for(layer.screen.grid, candidate.at, outer_radius(layer.footprints, candidate));
  return hint.looks_at(Hint::kLookAtAll) ? look_closer(layer, candidate, hint, attempt) : hint.sure_reason();
}

STREW_HOST_DEVICE bool passes_screen(const Layer& layer, const Candidate& candidate, std::uint32_t attempt) {
  const Hint hint = hint_for(layer.screen.grid, candidate.at, outer_radius(layer.footprints, candidate));
  return hint.sure_reason() == Reason::kNone &&
         (!hint.looks_at(Hint::kLookAtAll) || look_closer(layer, candidate, hint, attempt) == Reason::kNone);
}

/// Why a slot was never placed: the furthest rule that one of its attempts broke. `attempt_at(attempt)` gives a
/// candidate or a pose, and `overlaps` tests that against the finished layer, so the answer does not depend on when
/// each back end looked. After a collision only an attempt that overlaps nothing can get further;
/// `skip_overlapping(attempt)` may give a later attempt to go on from.
template <typename AttemptAt, typename Overlaps, typename Skip>
STREW_HOST_DEVICE Reason furthest_reason(const Layer& layer, AttemptAt attempt_at, Overlaps overlaps,
                                         Skip skip_overlapping) {
  Reason furthest = Reason::kNone;
  for (std::uint32_t attempt = 0; furthest < layer.last_reason; ++attempt) {
    if (furthest == Reason::kCollision) attempt = skip_overlapping(attempt);
    if (attempt >= attempt_budget(layer)) break;
    const auto tried = attempt_at(attempt);
    if (furthest == Reason::kCollision && overlaps(tried)) continue;
    Reason reason = screen_reason(layer, tried, attempt);
    if (reason == Reason::kNone) reason = overlaps(tried) ? Reason::kCollision : Reason::kSpacing;
    furthest = larger(furthest, reason);
  }
  return smaller(furthest, layer.last_reason);
}

/// For a planar layer. `overlaps` takes a candidate, and `skip_overlapping` the slot, its traits and an attempt.
template <typename Overlaps, typename Skip>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, std::uint32_t index, Overlaps overlaps,
                                        Skip skip_overlapping) {
  const Slot slot = slot_at(layer.slots, index);
  const Traits traits = traits_of(layer.slots, slot);
  return furthest_reason(
      layer, [&](std::uint32_t attempt) { return draw(layer.slots, slot, traits, attempt); }, overlaps,
      [&](std::uint32_t attempt) { return skip_overlapping(slot, traits, attempt); });
}

template <typename Overlaps>
STREW_HOST_DEVICE Reason refusal_reason(const Layer& layer, std::uint32_t index, Overlaps overlaps) {
  return refusal_reason(layer, index, overlaps, [](const Slot&, Traits, std::uint32_t attempt) { return attempt; });
}

/// For any layer. `overlaps` takes a body.
template <typename Overlaps>
STREW_HOST_DEVICE Reason posed_refusal_reason(const Layer& layer, std::uint32_t index, Overlaps overlaps) {
  const Slot slot = any_slot_at(layer.slots, index);
  const Traits traits = any_traits_of(layer.slots, slot);
  return furthest_reason(
      layer, [&](std::uint32_t attempt) { return pose_of(layer, slot, traits, attempt); },
      [&](const Pose& pose) { return overlaps(pose.stance.body); }, [](std::uint32_t attempt) { return attempt; });
}

}  // namespace strew::rules
