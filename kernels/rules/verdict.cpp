// The static constraints in their order. The host compiles this file once, and each CUDA file includes it.
#include "kernels/rules/verdict.hpp"

#include "kernels/rules/context.hpp"
#include "kernels/rules/line_of_sight.hpp"
#include "kernels/rules/overhead.hpp"
#include "kernels/rules/verdict_in_space.hpp"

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

STREW_OUT_OF_LINE bool sees_its_parent(const Layer& layer, const Slot& slot, const GroundedPose& grounded) {
  const LineOfSight line(layer.footprints, layer.ground, grounded, layer.slots.anchors[slot.anchor]);
  for (const Proximity& rule : layer.static_constraints.proximities) {
    const InScope scope{rule.reason, grounded.body.interval(), layer.ground.level_gap, rule.region.owners, {}};
    if (rule.reason == Reason::kObstacle && line.crosses(rule.region, scope)) return false;
  }
  const Span<Zone> zones = layer.static_constraints.zones;
  return (zones.empty() || !line.leaves(zones[slot.zone])) && !line.is_cut_by_ground();
}

/// Takes a standing body through the static constraints, running only the tests that its cell class needs.
class StaticCheck {
 public:
  STREW_HOST_DEVICE StaticCheck(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                CellClass cell_class, std::uint32_t draw)
      : layer_(&layer), slot_(&slot), grounded_(&grounded), cell_class_(cell_class), draw_(draw) {}

  /// The tests of how the ground bears the base take far longer than the rest, so they run last, and only if their
  /// reasons could come first.
  STREW_HOST_DEVICE Reason first_broken(Shortcuts shortcuts) {
    if (layer_->static_constraints.pinned) return grounded_->floor.found ? Reason::kNone : Reason::kNoGround;
    const Reason quick = first_broken_quickly(shortcuts);
    const auto comes_first = [&](Reason reason) { return quick == Reason::kNone || reason < quick; };
    if ((quick != Reason::kNone && quick <= shortcuts.enough) || !comes_first(Reason::kNoGround) ||
        !layer_->ground_constraints.matters || !cell_class_.needs_test(CellClass::kTestGround)) {
      return quick;
    }
    const Footprints& footprints = layer_->footprints;
    const Ground& ground = layer_->ground;
    const Grounding& grounding = layer_->ground_constraints.grounding;
    const bool limited = min(grounding.max_gap, grounding.max_sink) < kInfinity;
    const double deviation = shortcuts.flush_floors && on_mesh() && (limited || near_any_rim())
                                 ? floor_deviation(footprints, ground, grounded_->floor, grounded_->body)
                                 : kInfinity;
    if (on_mesh() && !keeps_to_its_surface(deviation)) return Reason::kNoGround;
    const bool badly_grounded =
        comes_first(Reason::kGrounding) &&
        (hangs(footprints, ground, grounding, *grounded_, deviation) || overhangs(deviation) ||
         sinks_too_far(footprints, ground, grounding, *grounded_, layer_->touching, deviation, on_lone_sheet_));
    return badly_grounded ? Reason::kGrounding : quick;
  }

  STREW_INLINE InScope scope_of(const Proximity& rule) const {
    return {.reason = rule.reason,
            .interval = interval_for(rule.reason),
            .level_gap = layer_->ground.level_gap,
            .owners = rule.region.owners,
            .parents = layer_->static_constraints.parents,
            .parent = nearest_kin()};
  }

 private:
  /// The first broken rule, leaving out the rims of meshes and `Reason::kGrounding`.
  STREW_HOST_DEVICE Reason first_broken_quickly(Shortcuts shortcuts) {
    if (!in_its_zone() || !on_its_parent()) return Reason::kZone;
    if (!layer_->ground_constraints.matters) return or_sure(proximities(Reason::kExcluded, Reason::kCollision));
    Reason reason = proximities(Reason::kExcluded, Reason::kExcluded);
    if (reason == Reason::kNone && open(Reason::kNoGround)) reason = ground(shortcuts);
    if (reason == Reason::kNone) reason = proximities(Reason::kHeadroom, Reason::kHeadroom);
    if (reason == Reason::kNone && open(Reason::kContext) && !in_context()) reason = Reason::kContext;
    if (reason == Reason::kNone && open(Reason::kObstacle) && cell_class_.needs_test(CellClass::kTestGround) &&
        !layer_->pair_constraint.true_shapes &&
        in_wall(layer_->footprints, layer_->ground, *grounded_, layer_->touching)) {
      reason = Reason::kObstacle;
    }
    if (reason == Reason::kNone) reason = proximities(Reason::kObstacle, Reason::kCollision);
    const bool may_be_cut_off =
        cell_class_.needs_test(CellClass::kTestContext) && (reason == Reason::kNone || reason > Reason::kObstacle);
    return or_sure(may_be_cut_off ? first_of(reason, cut_off()) : reason);
  }

  /// Whether the body is out of its parent's sight, or cannot walk to its target.
  STREW_HOST_DEVICE Reason cut_off() const {
    const GroundConstraints& asked = layer_->ground_constraints;
    if (asked.in_sight && open(Reason::kObstacle) && slot_->anchor != kNoAnchor &&
        !sees_its_parent(*layer_, *slot_, *grounded_))
      return Reason::kObstacle;
    return asked.reach.applies && open(Reason::kUnreachable) &&
                   !can_reach(asked.reach, layer_->ground, grounded_->body, grounded_->floor)
               ? Reason::kUnreachable
               : Reason::kNone;
  }

  STREW_HOST_DEVICE bool open(Reason reason) const {
    return cell_class_.sure_reason() == Reason::kNone || reason < cell_class_.sure_reason();
  }
  STREW_HOST_DEVICE Reason or_sure(Reason reason) const {
    return reason == Reason::kNone || !open(reason) ? cell_class_.sure_reason() : reason;
  }
  STREW_HOST_DEVICE Body contained() const {
    return layer_->static_constraints.pivot_only ? pivot_of(grounded_->body) : grounded_->body;
  }

  STREW_HOST_DEVICE const Body& support() const { return layer_->slots.supports[slot_->anchor].body; }

  /// The object that the body may overlap, along with that object's ancestors.
  STREW_HOST_DEVICE std::uint32_t nearest_kin() const {
    if (layer_->static_constraints.parents.empty() || slot_->anchor == kNoAnchor) return kNoBody;
    return layer_->slots.request == Request::kAround ? support().serial
                                                     : layer_->slots.anchors[slot_->anchor].body.serial;
  }

  STREW_HOST_DEVICE bool in_its_zone() const {
    const StaticConstraints& static_constraints = layer_->static_constraints;
    if (static_constraints.zones.empty()) return grounded_->body.at.x < to_ticks({kNowhere, 0}).x / 2;
    return !cell_class_.needs_test(CellClass::kTestZone) ||
           in_zone(layer_->footprints, static_constraints.zones[slot_->zone], contained(), static_constraints.margin,
                   static_constraints.tolerance);
  }

  STREW_HOST_DEVICE bool on_its_parent() const {
    return !grounded_->floor.on_top || stands_in_mesh(*layer_, *slot_) ||
           on_top_face(layer_->footprints, support(), contained(), layer_->static_constraints.margin);
  }

  STREW_HOST_DEVICE HeightInterval interval_for(Reason reason) const {
    const HeightInterval own = grounded_->body.interval();
    return reason == Reason::kHeadroom ? HeightInterval{0, own.high, own.ground + layer_->ground_constraints.headroom}
                                       : own;
  }

  STREW_HOST_DEVICE Reason proximities(Reason first, Reason last) const {
    const StaticConstraints& static_constraints = layer_->static_constraints;
    for (std::uint32_t i = 0; i < static_constraints.proximities.size; ++i) {
      const Proximity& rule = static_constraints.proximities[i];
      assert(i == 0 || static_constraints.proximities[i - 1].reason <= rule.reason);
      if (rule.reason > last || !open(rule.reason)) break;
      if (rule.reason < first || !cell_class_.needs_test(CellClass::proximity_test(i))) continue;
      // Built whole and passed by reference: to copy fields that were just written stalls a CPU.
      const InScope scope = scope_of(rule);
      if (!keeps(layer_->footprints, rule, grounded_->body, relaxed_share(*layer_, attempt_of(draw_)), scope))
        return rule.reason;
    }
    return Reason::kNone;
  }

  STREW_HOST_DEVICE bool on_mesh() const {
    return !grounded_->floor.on_top && layer_->ground.surfaces[grounded_->floor.surface].kind == Kind::kMesh;
  }

  STREW_HOST_DEVICE bool near_any_rim() const {
    const Body body = contained();
    return on_edge(layer_->ground.surfaces[grounded_->floor.surface].rims, to_units<double>(body.at),
                   static_cast<double>(outer_radius(layer_->footprints, body)));
  }

  STREW_HOST_DEVICE bool keeps_to_its_surface(double deviation) const {
    const StaticConstraints& static_constraints = layer_->static_constraints;
    return keeps_to_floor(layer_->footprints, layer_->ground, grounded_->floor, contained(), static_constraints.margin,
                          static_constraints.tolerance, deviation);
  }

  /// A base that is beyond the edge of its floor hangs, whatever `contain` allows.
  STREW_HOST_DEVICE bool overhangs(double deviation) const {
    if (!layer_->static_constraints.pivot_only ||
        (layer_->ground_constraints.grounding.max_gap == kInfinity && !layer_->posing.rests))
      return false;
    const Footprints& footprints = layer_->footprints;
    return grounded_->floor.on_top ? !on_top_face(footprints, support(), grounded_->body, 0)
                                   : !keeps_to_floor(footprints, layer_->ground, grounded_->floor, grounded_->body, 0,
                                                     layer_->touching, deviation);
  }

  STREW_HOST_DEVICE Reason ground(Shortcuts shortcuts) {
    const Floor& floor = grounded_->floor;
    if (!floor.found) return Reason::kNoGround;
    const bool look = cell_class_.needs_test(CellClass::kTestGround);
    if (look && !floor.on_top) {
      if (!on_mesh() && !keeps_to_its_surface(kInfinity)) return Reason::kNoGround;
      if (on_nogo(layer_->footprints, layer_->ground, floor, grounded_->body, layer_->touching)) return Reason::kNogo;
    }
    const Reason limit = cell_class_.needs_test(CellClass::kTestLimits)
                             ? floor_reason(layer_->ground_constraints.limits, floor)
                             : Reason::kNone;
    if (limit != Reason::kNone) return limit;
    // A draw that ended its attempt's redraws has passed the mask already.
    const bool is_last = redraw_of(draw_) >= layer_->slots.redraws || layer_->slots.request == Request::kSites;
    if (cell_class_.needs_test(CellClass::kTestMask) && is_last &&
        !passes_mask(*layer_, *slot_, grounded_->body.at, floor, draw_))
      return Reason::kMask;
    if (!look || (layer_->pair_constraint.true_shapes && layer_->ground_constraints.headroom < 0)) return Reason::kNone;
    const double headroom = headroom_of(layer_->footprints, layer_->ground_constraints, *grounded_);
    on_lone_sheet_ = shortcuts.lone_sheets && on_mesh() && headroom > layer_->ground.skin &&
                     stands_on_lone_sheet(layer_->footprints, layer_->ground, *grounded_, layer_->touching);
    return under_ceiling(layer_->footprints, layer_->ground, *grounded_, headroom, layer_->touching, on_lone_sheet_)
               ? Reason::kHeadroom
               : Reason::kNone;
  }

  STREW_HOST_DEVICE bool in_context() const {
    const ContextRule& rule = layer_->ground_constraints.context;
    const auto wanted = static_cast<std::uint8_t>(rule.require | rule.avoid);
    return wanted == 0 || !cell_class_.needs_test(CellClass::kTestContext) ||
           suits(rule, tags_of(layer_->footprints, layer_->ground, grounded_->body, grounded_->floor, rule, wanted));
  }

  const Layer* layer_;
  const Slot* slot_;
  const GroundedPose* grounded_;
  CellClass cell_class_;
  std::uint32_t draw_;
  bool on_lone_sheet_ = false;  // False until it is proved.
};

/// False if no test that the cell class needs can tell how deep the body is sunk, which is slow to find.
STREW_HOST_DEVICE bool depth_matters(const Layer& layer, const Body& upright, const Floor& floor,
                                     CellClass cell_class) {
  const Grounding& grounding = layer.ground_constraints.grounding;
  if (!grounding.embed || !layer.ground_constraints.heights_matter) return false;
  const bool floats = grounding.by_pivot && layer.footprints.list[upright.footprint].bottom > 0;
  if (floats || grounding.max_gap < kInfinity || layer.ground_constraints.in_sight) return true;
  if (cell_class.needs_test(CellClass::kTestGround) && (grounding.max_sink < kInfinity || layer.ground.has_meshes))
    return true;
  const bool on_every_level = layer.ground.level_gap == kInfinity && !floor.on_deck && !layer.in_space;
  for (std::uint32_t i = 0; i < layer.static_constraints.proximities.size; ++i) {
    const Proximity& rule = layer.static_constraints.proximities[i];
    if (cell_class.needs_test(CellClass::proximity_test(i)) &&
        (rule.bodies.items.empty() ? !rule.region.owners.empty() : !on_every_level))
      return true;
  }
  return !on_every_level && cell_class.needs_test(CellClass::kTestContext) &&
         layer.ground_constraints.context.radius > 0;
}

}  // namespace

STREW_ENTRY_POINT Reason static_reason(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                       CellClass cell_class, std::uint32_t draw, Shortcuts shortcuts) {
  StaticCheck check(layer, slot, grounded,
                    layer.in_space ? tests_in_plan(layer, grounded.body, cell_class) : cell_class, draw);
  const Reason in_plan = check.first_broken(shortcuts);
  if (!layer.in_space) return in_plan;
  return reason_in_space(layer, slot, grounded, cell_class, draw, in_plan, shortcuts.enough,
                         [check](const Proximity& rule) { return check.scope_of(rule); });
}

STREW_ENTRY_POINT Reason exact_static_reason(const Layer& layer, const DrawnCandidate& drawn, CellClass cell_class,
                                             Reason enough) {
  cell_class = narrowed(layer.static_constraints.grid, drawn.candidate.at,
                        outer_radius(layer.footprints, drawn.candidate), cell_class);
  if (!cell_class.needs_test(CellClass::kTestAll)) return cell_class.sure_reason();
  const GroundConstraints& ground_constraints = layer.ground_constraints;
  const bool tests_mask = cell_class.needs_test(CellClass::kTestMask) && is_masked(layer);
  // The static constraints read a cell slot only for the mask.
  const Slot slot = layer.slots.in_cells() && !tests_mask ? count_slot(layer.slots, drawn.candidate.slot)
                                                          : any_slot_at(layer.slots, drawn.candidate.slot);
  const Body upright = body_of(layer.footprints, drawn.candidate);
  constexpr std::uint16_t kPivotTests = CellClass::kTestFloor | CellClass::kTestLimits | CellClass::kTestMask;
  const bool stands = ground_constraints.matters && cell_class.needs_test(CellClass::kTestAll & ~kPivotTests) &&
                      (ground_constraints.heights_matter || ground_constraints.max_lean > 0 ||
                       cell_class.needs_test(CellClass::kTestGround | CellClass::kTestContext));
  const Floor floor =
      stands || (tests_mask && mask_reads_floor(layer)) ||
              (ground_constraints.matters && cell_class.needs_test(CellClass::kTestFloor | CellClass::kTestLimits))
          ? floor_of(layer, drawn)
          : Floor{.slant = {}, .found = true};
  const GroundedPose grounded =
      stands ? grounded_on(layer, upright, floor, depth_matters(layer, upright, floor, cell_class))
             : GroundedPose{.body = upright, .floor = floor, .lean = {}};
  // Where objects stand on several levels a floor is seldom a lone sheet, so the search for one would be wasted.
  return static_reason(layer, slot, grounded, cell_class, drawn.draw,
                       {.flush_floors = true, .lone_sheets = !layer.pair_constraint.stacked, .enough = enough});
}

}  // namespace strew::rules
