// The proximity rules: distances to keep from, or to stay within of, regions and the bodies of earlier layers.
#pragma once

#include "kernels/rules/static_constraints.hpp"

namespace strew::rules {

/// The filter that says which bodies and owners of a rule's target count for one standing body.
struct InScope {
  Reason reason = Reason::kNone;
  HeightInterval interval;  // The body's heights; for `kHeadroom`, the room that it needs above itself.
  double level_gap = kInfinity;
  Span<Owner> owners;
  Span<std::uint32_t> parents;     // The parent of each earlier object, by serial number.
  std::uint32_t parent = kNoBody;  // The object that the body rests on or sits at.

  STREW_HOST_DEVICE bool is_kin(const Body& other) const {
    for (std::uint32_t kin = parent; reason == Reason::kCollision && kin != kNoBody; kin = parents[kin]) {
      if (kin == other.serial) return true;
    }
    return false;
  }

  STREW_HOST_DEVICE bool operator()(const Body& other) const {
    return !is_kin(other) && same_level(interval, other.interval(), level_gap);
  }

  template <typename Item>
  STREW_HOST_DEVICE bool operator()(const Item& item) const {
    if (owners.empty()) return true;
    const HeightInterval& other = owners[item.owner].interval;
    if (reason == Reason::kHeadroom) return other.low >= interval.low && other.low < interval.high;
    return reason == Reason::kObstacle ? share_height(interval, other) : same_level(interval, other, level_gap);
  }
};

template <typename Counts>
STREW_HOST_DEVICE bool earlier_bodies_near(const Footprints& footprints, const Proximity& rule, const Body& body,
                                           float distance, Tolerance tolerance, const Counts& counts) {
  const std::int64_t reach = ticks_beyond(max(outer_radius(footprints, body) + distance + tolerance.excess, 0.0F));
  return any_item(rule.bodies, body.at, reach, [&](const Body& other) {
    if (!counts(other)) return false;
    return rule.from_pivot ? bodies_near(footprints, body, pivot_of(other), distance, tolerance)
                           : bodies_near(footprints, body, other, distance, tolerance);
  });
}

template <typename Counts>
STREW_HOST_DEVICE bool target_near(const Footprints& footprints, const Proximity& rule, const Body& body,
                                   float distance, Tolerance tolerance, const Counts& counts) {
  return rule.bodies.items.empty() ? region_near(footprints, rule.region, body, distance, tolerance, counts)
                                   : earlier_bodies_near(footprints, rule, body, distance, tolerance, counts);
}

/// True if the body keeps the rule.
STREW_OUT_OF_LINE bool keeps(const Footprints& footprints, const Proximity& rule, const Body& body, float relaxed,
                             const InScope& scope) {
  const float distance = rule.distance_when(relaxed);
  const Body pivot = pivot_of(body);
  return target_near(footprints, rule, rule.from_pivot ? pivot : body, distance, rule.tolerance, scope) ==
         (rule.reason == Reason::kWithin);
}

}  // namespace strew::rules
