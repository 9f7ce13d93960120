#include "kernels/rules/verdict.hpp"

#include "kernels/rules/context.hpp"
#include "kernels/rules/overhead.hpp"
#include "kernels/rules/proximity.hpp"

namespace strew::rules {
namespace {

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

  STREW_HOST_DEVICE Reason first_broken() const {
    if (!in_its_zone() || !on_its_parent()) return Reason::kZone;
    if (!layer_->footing.matters) return or_sure(proximities(Reason::kExcluded, Reason::kCollision));
    Reason reason = proximities(Reason::kExcluded, Reason::kExcluded);
    if (reason == Reason::kNone && open(Reason::kNoGround)) reason = ground();
    if (reason == Reason::kNone) reason = proximities(Reason::kHeadroom, Reason::kHeadroom);
    if (reason == Reason::kNone && open(Reason::kContext) && !in_context()) reason = Reason::kContext;
    if (reason == Reason::kNone && open(Reason::kObstacle) && hint_.looks_at(Hint::kLookAtGround) &&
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
    return reason == Reason::kNone || !open(reason) ? hint_.sure_reason() : reason;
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
    const Screen& screen = layer_->screen;
    const Floor& floor = stance_->floor;
    if (!floor.found) return Reason::kNoGround;
    const bool look = hint_.looks_at(Hint::kLookAtGround);
    if (look && !floor.on_top) {
      if (!keeps_to_surface(layer_->footprints, layer_->ground, floor, contained(), screen.margin, screen.tolerance))
        return Reason::kNoGround;
      if (on_nogo(layer_->footprints, layer_->ground, floor, stance_->body, layer_->touching)) return Reason::kNogo;
    }
    const Reason limit = hint_.looks_at(Hint::kLookAtLimits) ? floor_reason(layer_->footing, floor) : Reason::kNone;
    if (limit != Reason::kNone) return limit;
    if (hint_.looks_at(Hint::kLookAtMask) && !passes_mask(*layer_, *slot_, stance_->body.at)) return Reason::kMask;
    if (!look) return Reason::kNone;
    if (stance_->hangs || overhangs() ||
        sinks_too_far(layer_->footprints, layer_->ground, layer_->footing.grounding, *stance_, layer_->touching)) {
      return Reason::kGrounding;
    }
    const double headroom = headroom_of(layer_->footprints, layer_->footing, *stance_);
    return under_ceiling(layer_->footprints, layer_->ground, *stance_, headroom, layer_->touching) ? Reason::kHeadroom
                                                                                                   : Reason::kNone;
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

/// False if no rule that the hint leaves open can tell how deep the body is sunk, which is slow to find.
STREW_HOST_DEVICE bool depth_matters(const Layer& layer, const Body& upright, const Floor& floor, Hint hint) {
  const Grounding& grounding = layer.footing.grounding;
  if (!grounding.embed || !layer.footing.heights_matter) return false;
  const bool floats = grounding.by_pivot && layer.footprints.list[upright.footprint].bottom > 0;
  if (floats || grounding.max_gap < kInfinity) return true;
  if (hint.looks_at(Hint::kLookAtGround) && (grounding.max_sink < kInfinity || layer.ground.has_meshes)) return true;
  const bool on_every_level = layer.ground.level_gap == kInfinity && !floor.on_deck;
  for (std::uint32_t i = 0; i < layer.screen.proximities.size; ++i) {
    const Proximity& rule = layer.screen.proximities[i];
    if (hint.looks_at(Hint::look_at(i)) && (rule.bodies.items.empty() ? !rule.region.owners.empty() : !on_every_level))
      return true;
  }
  return !on_every_level && hint.looks_at(Hint::kLookAtContext) && layer.footing.context.radius > 0;
}

}  // namespace

STREW_ENTRY_POINT Reason screen_reason(const Layer& layer, const Slot& slot, const Stance& stance, Hint hint,
                                       float relaxed) {
  return Screening(layer, slot, stance, hint, relaxed).first_broken();
}

STREW_ENTRY_POINT Reason look_closer(const Layer& layer, const Dart& dart, Hint hint) {
  hint = narrowed(layer.screen.grid, dart.candidate.at, outer_radius(layer.footprints, dart.candidate), hint);
  if (!hint.looks_at(Hint::kLookAtAll)) return hint.sure_reason();
  const Footing& footing = layer.footing;
  // The screen reads a cell slot only for its mask.
  const Slot slot = layer.slots.in_cells() && footing.mask.values.empty()
                        ? count_slot(layer.slots, dart.candidate.slot)
                        : any_slot_at(layer.slots, dart.candidate.slot);
  const Body upright = body_of(layer.footprints, dart.candidate);
  const float relaxed = relaxed_share(layer, dart.attempt());
  constexpr std::uint16_t kLooksAtPivot = Hint::kLookAtFloor | Hint::kLookAtLimits | Hint::kLookAtMask;
  const bool stands =
      footing.matters && hint.looks_at(Hint::kLookAtAll & ~kLooksAtPivot) &&
      (footing.heights_matter || footing.most_lean > 0 || hint.looks_at(Hint::kLookAtGround | Hint::kLookAtContext));
  const Floor floor = stands || (footing.matters && hint.looks_at(Hint::kLookAtFloor | Hint::kLookAtLimits))
                          ? floor_of(layer, dart)
                          : Floor{.slant = {}, .found = true};
  const Stance stance = stands ? stance_on(layer, upright, floor, depth_matters(layer, upright, floor, hint))
                               : Stance{.body = upright, .floor = floor, .lean = {}};
  return screen_reason(layer, slot, stance, hint, relaxed);
}

}  // namespace strew::rules
