// The grounded pose: a body's tilt and heights as it stands on its floor.
#pragma once

#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/relief.hpp"
#include "kernels/rules/ground_constraints.hpp"

namespace strew::rules {

STREW_INLINE void set_heights(const Footprints& footprints, GroundedPose& grounded) {
  Body& body = grounded.body;
  const Footprint& footprint = footprints.list[body.footprint];
  const double rise = rise_of(grounded.lean) * static_cast<double>(body.scale);
  // A level base is exactly at its clearance, so that what rests on a shelf is wholly above what holds the shelf up.
  double low = grounded.clearance;
  double high = grounded.z - body.ground + footprint.top * rise;
  if (!body.upright()) {
    const Convex<double> level = upright_shape<double>(footprints, body);
    low = grounded.z - body.ground + footprint.bottom * rise - level.extent(grounded.lean);
    high += level.extent(-grounded.lean);
  }
  constexpr double kOutwards = 2e-7;
  body.low = static_cast<float>(low - kOutwards * std::fabs(low));
  // On a level floor the top rounds down, so that a body fits under what starts exactly at its height.
  const bool level = grounded.floor.slant.gradient.x == 0 && grounded.floor.slant.gradient.y == 0;
  body.high = max(static_cast<float>(high + (level ? -kOutwards : kOutwards) * std::fabs(high)), body.low);
}

/// Stands an upright body on a floor. Sinking the body is slow, so `sink` may be false where nothing reads the depth.
STREW_OUT_OF_LINE GroundedPose stand(const Footprints& footprints, const Ground& ground, const Grounding& grounding,
                                     const Body& upright, const Floor& floor, bool sink) {
  assert(floor.found && upright.upright());
  GroundedPose grounded{.body = upright, .floor = floor, .lean = lean_on(floor, grounding)};
  grounded.body.lean = convert<float>(grounded.lean);
  grounded.body.ground = floor.slant.z;
  grounded.body.on_deck = floor.on_deck;
  const double under_pivot =
      footprints.list[upright.footprint].bottom * static_cast<double>(upright.scale) / rise_of(grounded.lean);
  grounded.clearance = grounding.by_pivot ? under_pivot : 0;
  grounded.z = grounding.by_pivot ? floor.slant.z : floor.slant.z - under_pivot;
  set_heights(footprints, grounded);
  if (!sink) return grounded;

  grounded.sunk = grounding.depth;
  if (grounding.embed) {
    const Gap gap = gap_under(footprints, ground, grounded.body, floor, grounded.base(), kInfinity);
    grounded.gap = gap.over_nothing ? kInfinity : gap.deepest;
    if (gap.deepest > ground.skin / 1e6) grounded.sunk += gap.deepest;
  }
  if (grounded.sunk > 0) {
    grounded.z -= grounded.sunk;
    grounded.clearance -= grounded.sunk;
    set_heights(footprints, grounded);
  }
  return grounded;
}

}  // namespace strew::rules
