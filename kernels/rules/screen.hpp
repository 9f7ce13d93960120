// The screen: every rule against what never moves while a layer is placed.
#pragma once

#include "kernels/rules/reason.hpp"
#include "kernels/rules/region.hpp"

namespace strew::rules {

/// A distance to keep from, or to stay within of, a region or the bodies of an earlier layer.
struct Proximity {
  Reason reason = Reason::kNone;
  bool from_pivot = false;  // Else from the footprint's edge.
  float distance = 0;
  Region region;
  Tree<Body> bodies;
  Tolerance tolerance;
};

/// What is known of one square of ground before a candidate lands in it.
struct Hint {
  static constexpr std::uint32_t kLookBits = 11;
  static constexpr std::uint16_t kLookAtZone = 1;
  static constexpr std::uint16_t kLookAtGround = 2;
  static constexpr std::uint16_t kLookAtContext = 4;
  static constexpr std::uint16_t kLookAtAll = (1U << kLookBits) - 1;

  /// Low bits: the rules that need a closer look. High bits: the reason that holds if those are kept.
  std::uint16_t bits = 0;

  /// Late rules share the last bit.
  static STREW_HOST_DEVICE std::uint16_t look_at(std::uint32_t rule) {
    return static_cast<std::uint16_t>(8U << smaller(rule, kLookBits - 4));
  }
  static STREW_HOST_DEVICE std::uint16_t breaks(Reason reason) {
    return static_cast<std::uint16_t>(static_cast<std::uint32_t>(reason) << kLookBits);
  }
  STREW_HOST_DEVICE Reason sure_reason() const { return static_cast<Reason>(bits >> kLookBits); }
  STREW_HOST_DEVICE bool looks_at(std::uint16_t rules) const { return (bits & rules) != 0; }
};

/// Hints over all of the zone. They spare most candidates the exact tests and never change an answer.
struct HintGrid {
  Span<Hint> hints;  // Empty: always look.
  Position origin;
  int shift = 0;  // A square is 2^shift ticks wide.
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  float largest_radius = 0;  // Larger footprints are always looked at.
};

struct Screen {
  Span<Zone> zones;         // Several under `per_zone`; none for points and children that have no zone.
  Box part = everywhere();  // Holds every draw, where only a part of the zones is being solved.
  bool pivot_only = false;  // `contain: pivot`.
  float margin = 0;
  Tolerance tolerance;          // For the edges of zones and surfaces.
  Span<Proximity> proximities;  // In order of reason.
  HintGrid grid;
  Span<std::uint32_t> parents;  // Of earlier objects by serial number, for a layer that rests on or sits at some.
};

STREW_HOST_DEVICE Hint hint_at(const HintGrid& grid, Position at) {
  if (grid.hints.empty()) return {Hint::kLookAtAll};
  const auto column = static_cast<std::uint64_t>((at.x - grid.origin.x) >> grid.shift);
  const auto row = static_cast<std::uint64_t>((at.y - grid.origin.y) >> grid.shift);
  if (column >= grid.columns || row >= grid.rows) return {Hint::breaks(Reason::kZone)};
  return grid.hints[static_cast<std::uint32_t>(row * grid.columns + column)];
}

STREW_HOST_DEVICE Hint hint_for(const HintGrid& grid, Position at, float radius) {
  const Hint hint = hint_at(grid, at);
  return radius > grid.largest_radius && hint.sure_reason() != Reason::kZone ? Hint{Hint::kLookAtAll} : hint;
}

/// Says which bodies and owners of a rule's target a standing body has to reckon with.
struct InScope {
  Reason reason = Reason::kNone;
  Storey storey;  // The body's; for `kHeadroom`, the room that it needs above itself.
  double level_gap = kInfinity;
  Span<Owner> owners;
  Span<std::uint32_t> parents;     // Of earlier objects, by serial number.
  std::uint32_t parent = kNoBody;  // The one that it rests on or sits at.

  STREW_HOST_DEVICE bool operator()(const Body& other) const {
    for (std::uint32_t kin = parent; reason == Reason::kCollision && kin != kNoBody; kin = parents[kin]) {
      if (kin == other.serial) return false;
    }
    return same_level(storey, other.storey(), level_gap);
  }

  template <typename Item>
  STREW_HOST_DEVICE bool operator()(const Item& item) const {
    if (owners.empty()) return true;
    const Storey& other = owners[item.owner].storey;
    if (reason == Reason::kHeadroom) return other.low >= storey.low && other.low < storey.high;
    return reason == Reason::kObstacle ? share_height(storey, other) : same_level(storey, other, level_gap);
  }
};

template <typename Counts>
STREW_HOST_DEVICE bool earlier_bodies_near(const Footprints& footprints, const Proximity& rule, const Body& body,
                                           float distance, Tolerance tolerance, const Counts& counts) {
  const std::int64_t reach = ticks_beyond(larger(outer_radius(footprints, body) + distance + tolerance.excess, 0.0F));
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

STREW_OUT_OF_LINE bool keeps(const Footprints& footprints, const Proximity& rule, const Body& body, float relaxed,
                             const InScope& scope) {
  const float distance = rule.reason == Reason::kKeepAway ? rule.distance * (1 - relaxed) : rule.distance;
  const Body pivot = pivot_of(body);
  return target_near(footprints, rule, rule.from_pivot ? pivot : body, distance, rule.tolerance, scope) ==
         (rule.reason == Reason::kWithin);
}

}  // namespace strew::rules
