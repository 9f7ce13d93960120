// The static constraints that a layer which is `in_space` tests in three dimensions, in place of those in plan.
#pragma once

#include "kernels/rules/proximity_in_space.hpp"
#include "kernels/rules/support_check.hpp"
#include "kernels/rules/surfaces_in_space.hpp"
#include "kernels/rules/verdict.hpp"

namespace strew::rules {

/// The tests of a cell class that are left to the constraints in plan.
STREW_HOST_DEVICE CellClass tests_in_plan(const Layer& layer, const Body& body, CellClass cell_class) {
  std::uint16_t in_space = CellClass::kTestAll & ~(CellClass::proximity_test(0) - 1);
  if (layer.footprints.list[body.footprint].is_free)
    in_space |= CellClass::kTestGround | (layer.static_constraints.pivot_only ? 0 : CellClass::kTestZone);
  return {static_cast<std::uint16_t>(cell_class.bits & ~in_space)};
}

STREW_HOST_DEVICE bool free_body_is_in_zone(const Layer& layer, const Zone& zone, const GroundedPose& grounded) {
  const StaticConstraints& constraints = layer.static_constraints;
  const Body& body = grounded.body;
  if (in_zone(layer.footprints, zone, body, constraints.margin, constraints.tolerance)) return true;
  const BodyInSpace prism(layer.footprints, body, grounded.z, body.at);
  const Vec<double> pivot = to_units<double>(body.at);
  return in_interior(zone.outline, pivot) && in_interior(zone.outline, pivot + prism.furthest({0, 0, 1}).plan()) &&
         !prism_near_region(prism, body.at, zone.outline, static_cast<double>(constraints.margin), InDoubt::kNear,
                            false);
}

/// True if a mesh surface goes on under the centre of mass of a body that has to rest there by itself.
STREW_HOST_DEVICE bool is_balanced(const Layer& layer, const GroundedPose& grounded) {
  const Floor& floor = grounded.floor;
  if (floor.on_top || layer.ground.surfaces[floor.surface].kind != Kind::kMesh || grounded.sunk > 0) return true;
  const BodyInSpace body(layer.footprints, grounded.body, grounded.z, {});
  const Point3 under =
      body.frame().outer(at_height(convert<double>(body.solid().balance), body.bottom() / body.frame().scale));
  return std::fabs(height_nearest(layer.ground, floor.surface, under.plan(), under.z) - under.z) <=
         kSkinsInAStep * layer.ground.skin + kMaxFallOfSupport * body.reach();
}

/// The first broken rule, given the first that the constraints in plan found. `scope_of(rule)` is its `InScope`.
template <typename ScopeOf>
STREW_OUT_OF_LINE Reason reason_in_space(const Layer& layer, const Slot& slot, const GroundedPose& grounded,
                                         CellClass cell_class, std::uint32_t draw, Reason first, Reason enough,
                                         ScopeOf scope_of) {
  const StaticConstraints& constraints = layer.static_constraints;
  const auto may_come_first = [&](Reason reason) {
    return first == Reason::kNone || (reason < first && first > enough);
  };
  if (constraints.pinned || !may_come_first(Reason::kZone)) return first;
  const bool is_free = layer.footprints.list[grounded.body.footprint].is_free;
  if (is_free && !constraints.pivot_only && !constraints.zones.empty() &&
      !free_body_is_in_zone(layer, constraints.zones[slot.zone], grounded))
    return Reason::kZone;
  for (std::uint32_t i = 0; i < constraints.proximities.size && may_come_first(constraints.proximities[i].reason);
       ++i) {
    const Proximity& rule = constraints.proximities[i];
    if (cell_class.needs_test(CellClass::proximity_test(i)) &&
        !keeps_in_space(layer, rule, grounded.body, relaxed_share(layer, attempt_of(draw)), scope_of(rule)))
      first = rule.reason;
  }
  if (!grounded.floor.found || !cell_class.needs_test(CellClass::kTestGround)) return first;
  if (!layer.pair_constraint.is_free && stands_in_mesh(layer, slot) && may_come_first(Reason::kZone))
    first = first_of(first, reason_in_support(layer, slot, grounded, attempt_of(draw)));
  if (layer.posing.rests && may_come_first(Reason::kGrounding) && !is_balanced(layer, grounded))
    return Reason::kGrounding;
  const bool by_true_shape = is_free || layer.pair_constraint.true_shapes;
  return by_true_shape && may_come_first(Reason::kObstacle) && SurfaceCheck(layer, grounded).is_cut()
             ? Reason::kObstacle
             : first;
}

}  // namespace strew::rules
