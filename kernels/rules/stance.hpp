// How a body stands on its floor: its tilt and its heights.
#pragma once

#include "kernels/rules/angle.hpp"
#include "kernels/rules/footing.hpp"
#include "kernels/rules/relief.hpp"

namespace strew::rules {

STREW_INLINE void set_heights(const Footprints& footprints, Stance& stance) {
  Body& body = stance.body;
  const Footprint& footprint = footprints.list[body.footprint];
  const double rise = rise_of(stance.lean) * static_cast<double>(body.scale);
  // A level base is exactly at its clearance, so that what rests on a shelf is wholly above what holds the shelf up.
  double low = stance.clearance;
  double high = stance.z - body.ground + footprint.top * rise;
  if (!body.upright()) {
    const Convex<double> level = upright_shape<double>(footprints, body);
    low = stance.z - body.ground + footprint.bottom * rise - level.extent(stance.lean);
    high += level.extent(-stance.lean);
  }
  constexpr double kOutwards = 2e-7;
  body.low = static_cast<float>(low - kOutwards * std::fabs(low));
  // On a level floor the top rounds down, so that a body fits under what starts exactly at its height.
  const bool level = stance.floor.slant.gradient.x == 0 && stance.floor.slant.gradient.y == 0;
  body.high = larger(static_cast<float>(high + (level ? -kOutwards : kOutwards) * std::fabs(high)), body.low);
}

/// Stands an upright body on a floor that was found. Sinking it is slow, and may be left out where nothing reads it.
STREW_OUT_OF_LINE Stance stand(const Footprints& footprints, const Ground& ground, const Grounding& grounding,
                               const Body& upright, const Floor& floor, bool sink) {
  Stance stance{.body = upright, .floor = floor, .lean = lean_on(floor.slant.gradient, grounding.align)};
  stance.body.lean = convert<float>(stance.lean);
  stance.body.ground = floor.slant.z;
  stance.body.on_deck = floor.on_deck;
  const double under_pivot =
      footprints.list[upright.footprint].bottom * static_cast<double>(upright.scale) / rise_of(stance.lean);
  stance.clearance = grounding.by_pivot ? under_pivot : 0;
  stance.z = grounding.by_pivot ? floor.slant.z : floor.slant.z - under_pivot;
  set_heights(footprints, stance);
  sink = sink && grounding.embed;
  if (!sink && grounding.max_gap == kInfinity) return stance;

  const double allowed = grounding.max_gap + ground.skin / 1e6;
  const Fall fall = fall_under(footprints, ground, stance.body, floor, stance.base(), sink ? kInfinity : allowed);
  stance.hangs = grounding.max_gap < kInfinity && (fall.over_nothing || fall.deepest > allowed);
  if (sink && fall.deepest > ground.skin / 1e6) {
    stance.sunk = fall.deepest;
    stance.z -= fall.deepest;
    stance.clearance -= fall.deepest;
    set_heights(footprints, stance);
  }
  return stance;
}

}  // namespace strew::rules
