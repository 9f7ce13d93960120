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
};

/// What is known of one square of ground before a candidate lands in it.
struct Hint {
  static constexpr std::uint32_t kLookBits = 11;
  static constexpr std::uint16_t kLookAtZone = 1;
  static constexpr std::uint16_t kLookAtAll = (1U << kLookBits) - 1;

  /// Low bits: the rules that need a closer look. High bits: the reason that holds if those are kept.
  std::uint16_t bits = 0;

  /// Late rules share the last bit.
  static STREW_HOST_DEVICE std::uint16_t look_at(std::uint32_t rule) {
    return static_cast<std::uint16_t>(2U << smaller(rule, kLookBits - 2));
  }
  static STREW_HOST_DEVICE std::uint16_t breaks(Reason reason) {
    return static_cast<std::uint16_t>(static_cast<std::uint32_t>(reason) << kLookBits);
  }
  STREW_HOST_DEVICE Reason sure_reason() const { return static_cast<Reason>(bits >> kLookBits); }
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
  Span<Zone> zones;         // Several under `per_zone`.
  bool pivot_only = false;  // `contain: pivot`.
  float margin = 0;
  Span<Proximity> proximities;  // In order of reason.
  HintGrid grid;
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

STREW_HOST_DEVICE bool earlier_bodies_near(const Footprints& footprints, const Proximity& rule, const Body& body,
                                           float distance, InDoubt doubt) {
  const std::int64_t reach = ticks_beyond(larger(outer_radius(footprints, body) + distance, 0.0F));
  return any_item(rule.bodies, body.at, reach, [&](const Body& other) {
    return bodies_near(footprints, body, rule.from_pivot ? pivot_of(other) : other, distance, doubt);
  });
}

STREW_HOST_DEVICE bool target_near(const Footprints& footprints, const Proximity& rule, const Body& body,
                                   float distance, InDoubt doubt) {
  return rule.bodies.items.empty() ? region_near(footprints, rule.region, body, distance, doubt)
                                   : earlier_bodies_near(footprints, rule, body, distance, doubt);
}

STREW_HOST_DEVICE bool keeps(const Footprints& footprints, const Proximity& rule, const Body& body, float relaxed) {
  const bool must_be_near = rule.reason == Reason::kWithin;
  const InDoubt doubt = must_be_near ? InDoubt::kFar : InDoubt::kNear;
  const float distance = rule.reason == Reason::kKeepAway ? rule.distance * (1 - relaxed) : rule.distance;
  return target_near(footprints, rule, rule.from_pivot ? pivot_of(body) : body, distance, doubt) == must_be_near;
}

/// The first rule that the body breaks, among those that `hint` leaves open.
STREW_HOST_DEVICE Reason first_broken(const Footprints& footprints, const Screen& screen, Hint hint, std::uint32_t zone,
                                      const Body& body, float relaxed) {
  if ((hint.bits & Hint::kLookAtZone) != 0 &&
      !in_zone(footprints, screen.zones[zone], screen.pivot_only ? pivot_of(body) : body, screen.margin)) {
    return Reason::kZone;
  }
  const Reason sure = hint.sure_reason();
  for (std::uint32_t i = 0; i < screen.proximities.size; ++i) {
    const Proximity& rule = screen.proximities[i];
    if (sure != Reason::kNone && rule.reason >= sure) break;
    if ((hint.bits & Hint::look_at(i)) != 0 && !keeps(footprints, rule, body, relaxed)) return rule.reason;
  }
  return sure;
}

}  // namespace strew::rules
