// Footprints, and the distance between two of them where they stand.
#pragma once

#include "kernels/rules/separation.hpp"

namespace strew::rules {

/// The share of the sizes in a test by which it leans towards refusing. It is some 30 float steps: enough for the
/// test's own rounding and for that of the float32 rotation and scale in the output.
constexpr float kSlack = 4e-6F;

enum class Form : std::uint8_t { kRound, kRectangle, kHalfDisc, kPolygon };

/// An asset's plan about its pivot, at scale 1. A point is round with radius 0.
struct Footprint {
  Form form = Form::kRound;
  std::uint32_t first_corner = 0;
  std::uint32_t corner_count = 1;
  Vec<float> half;  // Of a rectangle about the pivot that lies inside.
  float inner = 0;  // Radius of a disc about the pivot that lies inside; -outer if the pivot does not.
  float outer = 0;  // Radius of a disc about the pivot that holds it.

  STREW_HOST_DEVICE bool holds_pivot() const { return inner >= 0; }
};

/// Footprint 0 is the bare point and footprint i + 1 is asset i's. The corners start with (0, 0) and (1, 0), from which
/// every point, disc and segment is mapped.
struct Footprints {
  Span<Footprint> list;
  Span<Vec<float>> corners;
};

struct alignas(16) Body {
  Position at;
  Vec<float> facing{1, 0};
  float scale = 1;
  std::uint32_t footprint = 0;
};

STREW_HOST_DEVICE Body pivot_of(const Body& body) { return {.at = body.at}; }

STREW_HOST_DEVICE float outer_radius(const Footprints& footprints, const Body& body) {
  return footprints.list[body.footprint].outer * body.scale;
}

/// The body's shape with its pivot at `origin`.
template <typename T>
STREW_HOST_DEVICE Convex<T> shape_of(const Footprints& footprints, const Body& body, Vec<T> origin = {}) {
  const Footprint& footprint = footprints.list[body.footprint];
  const Vec<T> x_axis = convert<T>(body.facing * body.scale);
  return {.corners = {footprints.corners.data + footprint.first_corner, footprint.corner_count},
          .half_disc = footprint.form == Form::kHalfDisc,
          .origin = origin,
          .x_axis = x_axis,
          .y_axis = {-x_axis.y, x_axis.x},
          .margin = static_cast<T>(footprint.form == Form::kRound ? footprint.outer * body.scale : 0)};
}

/// Which answer a test gives when rounding leaves it in doubt. Always the one that refuses the candidate.
enum class InDoubt : std::int8_t { kFar = -1, kNear = 1 };

STREW_HOST_DEVICE float leaning(InDoubt doubt, float slack) { return doubt == InDoubt::kNear ? slack : -slack; }

/// True if the two footprints come within `distance` of each other.
STREW_HOST_DEVICE bool bodies_near(const Footprints& footprints, const Body& a, const Body& b, float distance,
                                   InDoubt doubt) {
  const Footprint& a_plan = footprints.list[a.footprint];
  const Footprint& b_plan = footprints.list[b.footprint];
  const float radii = a_plan.outer * a.scale + b_plan.outer * b.scale;
  const float gap = distance + leaning(doubt, kSlack * (radii + std::fabs(distance)));
  const Vec<float> offset = to_units<float>(b.at - a.at);
  const float reach = radii + gap;
  if (reach < 0 || dot(offset, offset) > reach * reach) return false;
  if (a_plan.form == Form::kRound && b_plan.form == Form::kRound) return true;
  if (a_plan.form == Form::kRectangle && b_plan.form == Form::kRectangle) {
    const float widest = rectangle_gap(offset, a.facing, a_plan.half * a.scale, b.facing, b_plan.half * b.scale);
    if (widest > gap) return false;
    if (widest <= 0.7F * gap) return true;
  }
  // The one further left goes first, so that swapping the two changes no rounding.
  const bool swap = offset.x < 0 || (offset.x == 0 && offset.y < 0);
  return !apart(shape_of<float>(footprints, swap ? b : a), shape_of(footprints, swap ? a : b, swap ? -offset : offset),
                gap);
}

}  // namespace strew::rules
