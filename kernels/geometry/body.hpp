// Footprints, bodies (footprints that are posed in the world), and the exact test of the distance between two bodies.
#pragma once

#include "kernels/geometry/height_interval.hpp"
#include "kernels/geometry/quick_gaps.hpp"
#include "kernels/geometry/solid.hpp"

namespace strew::rules {

/// Every test leans towards refusing by this share of the sizes in it. The share is some 30 float steps: enough for the
/// test's own rounding and for that of the float32 rotation and scale in the output.
constexpr float kSlack = 4e-6F;

constexpr std::uint32_t kNoBody = ~0U;

enum class Form : std::uint8_t { kRound, kRectangle, kHalfDisc, kPolygon };

/// An asset's plan and heights about its pivot, at scale 1. A point is round with radius 0.
struct Footprint {
  Form form = Form::kRound;
  bool is_free = false;    // It is only the disc about a free body, which stands on no floor and may point any way.
  bool is_hollow = false;  // Its body collides by its true shape, so no overlap of footprints is surely a conflict.
  std::uint32_t first_corner = 0;
  std::uint32_t corner_count = 1;
  Vec<float> half;             // Half sizes of an inscribed rectangle about the pivot.
  float inner = 0;             // Radius of an inscribed disc about the pivot; -outer if the pivot is outside.
  float outer = 0;             // Radius of a bounding disc about the pivot.
  std::uint32_t top_face = 0;  // The footprint that children stand on: this one, except for a table with seats.
  double bottom = 0;
  double top = 0;

  STREW_HOST_DEVICE bool holds_pivot() const { return inner >= 0; }

  /// The bounding radius of a tilted footprint. `lean` is the length in plan of its unit axis.
  STREW_HOST_DEVICE float outer_at(float lean) const { return outer + lean * static_cast<float>(max(-bottom, top)); }
};

/// Footprint 0 is the bare point and footprint i + 1 is asset i's; any further ones are the planner's. The corners
/// start with (0, 0) and (1, 0), from which every point, disc and segment is mapped.
struct Footprints {
  Span<Footprint> list;
  Span<Vec<float>> corners;
  Span<Solid> solids;  // By footprint. Empty unless some layer is posed.
};

/// The footprint of the asset that this one is a pose of.
STREW_HOST_DEVICE std::uint16_t asset_footprint_of(const Footprints& footprints, std::uint16_t footprint) {
  return footprints.solids.empty() ? footprint : footprints.solids[footprint].asset_footprint;
}

STREW_HOST_DEVICE Span<Vec<float>> corners_of(const Footprints& footprints, const Footprint& footprint) {
  assert(footprint.corner_count > 0 && footprint.first_corner + footprint.corner_count <= footprints.corners.size);
  return {footprints.corners.data + footprint.first_corner, footprint.corner_count};
}

/// A footprint at a position, with a rotation, a scale and heights. A free body has its pivot's height for its `ground`
/// and no heights of its own, and its `lean` is as `tilt_of` says.
struct alignas(16) Body {
  Position at;
  Vec<float> facing{1, 0};
  float scale = 1;
  std::uint16_t footprint = 0;
  bool on_deck = false;
  Vec<float> lean;    // The plan part of the body's unit axis: zero when upright.
  double ground = 0;  // The height of the floor under the pivot.
  float low = 0;      // `low` and `high` are measured from `ground`, and rounded as `set_heights` says.
  float high = 0;
  std::uint32_t serial = kNoBody;  // The body's number among the objects of earlier layers, once it is one of them.
  float spacing = 0;               // Its own, in a layer whose spacing varies.

  STREW_HOST_DEVICE bool upright() const { return lean.x == 0 && lean.y == 0; }
  STREW_HOST_DEVICE HeightInterval interval() const {
    return {ground, ground + static_cast<double>(low), ground + static_cast<double>(high), on_deck};
  }
};

STREW_HOST_DEVICE Body pivot_of(const Body& body) { return {.at = body.at}; }

STREW_INLINE float outer_radius(const Footprints& footprints, const Body& body) {
  const Footprint& footprint = footprints.list[body.footprint];
  return (body.upright() ? footprint.outer : footprint.outer_at(length(body.lean))) * body.scale;
}

/// The vertical part of a unit axis whose plan part is `lean`.
template <typename T>
STREW_HOST_DEVICE T rise_of(Vec<T> lean) {
  const T squared = dot(lean, lean);
  return squared == 0 ? 1 : std::sqrt(max<T>(1 - squared, T(1e-12)));  // Most bodies need not wait for a root.
}

/// Where a level vector lies in plan once the shortest rotation has tilted it.
template <typename T>
STREW_HOST_DEVICE Vec<T> tilted(Vec<T> level, Vec<T> lean) {
  return level - lean * (dot(lean, level) / (1 + rise_of(lean)));
}

/// The shortest rotation from +z to a body's axis. A free body's `lean` points the way that its axis does, and is as
/// long as the tangent of a quarter of the tilt, which stays precise upside down.
STREW_HOST_DEVICE Quaternion tilt_of(Vec<double> lean, bool is_free) {
  if (is_free) {
    const double whole = 1 + dot(lean, lean);
    return {-2 * lean.y / whole, 2 * lean.x / whole, 0, (2 - whole) / whole};
  }
  const double cosine = std::sqrt((1 + rise_of(lean)) / 2);  // Of half the tilt.
  return {-lean.y / (2 * cosine), lean.x / (2 * cosine), 0, cosine};
}

/// Which answer a test gives when rounding leaves it in doubt. Callers choose the answer that refuses the candidate.
enum class InDoubt : std::int8_t { kFar = -1, kNear = 1 };

/// How a distance test treats rounding. An `exact` test, for points that the user placed, works in doubles against the
/// distance as a float plus `excess`. It is aligned because nvcc 13.0 can lose its bytes when it copies a struct in
/// which it straddles two words.
struct alignas(8) Tolerance {
  InDoubt doubt = InDoubt::kNear;
  bool exact = false;
  float excess = 0;

  STREW_HOST_DEVICE float leaning(float slack) const { return doubt == InDoubt::kNear ? slack : -slack; }
  STREW_HOST_DEVICE double exactly(float distance) const {
    return static_cast<double>(distance) + static_cast<double>(excess);
  }
};

/// The body's shape, tilt aside, with its pivot at `origin`.
template <typename T>
STREW_HOST_DEVICE Convex<T> upright_shape(const Footprints& footprints, const Body& body, Vec<T> origin = {}) {
  const Footprint& footprint = footprints.list[body.footprint];
  const Vec<T> x_axis = convert<T>(body.facing * body.scale);
  return {.corners = corners_of(footprints, footprint),
          .half_disc = footprint.form == Form::kHalfDisc,
          .origin = origin,
          .x_axis = x_axis,
          .y_axis = left_of(x_axis),
          .margin = static_cast<T>(footprint.form == Form::kRound ? footprint.outer * body.scale : 0)};
}

/// The body's plan with its pivot at `origin`. A tilted body's plan is its section at half height. Where doubt means
/// near, that section is grown until it holds all the others.
template <typename T>
STREW_HOST_DEVICE Convex<T> shape_of(const Footprints& footprints, const Body& body, Vec<T> origin = {},
                                     InDoubt doubt = InDoubt::kNear) {
  Convex<T> shape = upright_shape(footprints, body, origin);
  if (body.upright()) return shape;
  const Footprint& footprint = footprints.list[body.footprint];
  const Vec<T> lean = convert<T>(body.lean);
  const T half_scale = static_cast<T>(body.scale) / 2;
  shape.origin = origin + lean * (static_cast<T>(footprint.bottom + footprint.top) * half_scale);
  shape.x_axis = tilted(shape.x_axis, lean);
  shape.y_axis = tilted(shape.y_axis, lean);
  const T sweep = length(lean) * static_cast<T>(footprint.top - footprint.bottom) * half_scale;
  shape.margin = doubt == InDoubt::kNear ? shape.margin + sweep : shape.margin * rise_of(lean);
  return shape;
}

STREW_OUT_OF_LINE bool bodies_exactly_near(const Footprints& footprints, const Body& a, const Body& b, float distance,
                                           Tolerance tolerance) {
  const bool swap = b.at.x < a.at.x || (b.at.x == a.at.x && b.at.y < a.at.y);
  const Body& first = swap ? b : a;
  const Body& second = swap ? a : b;
  return !apart(shape_of<double>(footprints, first, {}, tolerance.doubt),
                shape_of(footprints, second, to_units<double>(second.at - first.at), tolerance.doubt),
                tolerance.exactly(distance));
}

/// The separating-axis test for footprints of any two forms. `offset` is from `a` to `b`.
STREW_OUT_OF_LINE bool shapes_near(const Footprints& footprints, const Body& a, const Body& b, Vec<float> offset,
                                   float gap, InDoubt doubt) {
  // The body further left goes first, so that swapping `a` and `b` changes no rounding.
  const bool swap = offset.x < 0 || (offset.x == 0 && offset.y < 0);
  const Convex<float> left = shape_of<float>(footprints, swap ? b : a, {}, doubt);
  const Convex<float> right = shape_of(footprints, swap ? a : b, swap ? -offset : offset, doubt);
  // The line through the pivots is the likeliest axis.
  return !separates(swap ? -offset : offset, left, right, gap + (left.margin + right.margin)) &&
         !apart(left, right, gap);
}

/// A quick test for two upright bodies that are not both round. `size` is the sum of their radii.
STREW_HOST_DEVICE Nearness upright_nearness(const Footprints& footprints, const Body& a, const Body& b,
                                            Vec<float> offset, float gap, float size) {
  const Footprint& a_plan = footprints.list[a.footprint];
  const Footprint& b_plan = footprints.list[b.footprint];
  if (a_plan.form == Form::kHalfDisc || b_plan.form == Form::kHalfDisc) return Nearness::kInDoubt;
  const float room = kRoomToSpare * (size + std::fabs(gap));
  if (a_plan.form == Form::kRound || b_plan.form == Form::kRound) {
    const bool a_is_round = a_plan.form == Form::kRound;
    const Body& polygon = a_is_round ? b : a;
    const float per_unit = 1 / polygon.scale;
    const Span<Vec<float>> corners = corners_of(footprints, a_is_round ? b_plan : a_plan);
    const Vec<float> centre = in_frame(polygon.facing, offset) * (a_is_round ? -per_unit : per_unit);
    const float reach = ((a_is_round ? a_plan.outer * a.scale : b_plan.outer * b.scale) + gap) * per_unit;
    return corners.size <= Quad::size ? point_nearness(Quad(corners), centre, reach, room * per_unit)
                                      : point_nearness(corners, centre, reach, room * per_unit);
  }
  if (min(a_plan.corner_count, b_plan.corner_count) < 3) return Nearness::kInDoubt;
  const Span<Vec<float>> a_corners = corners_of(footprints, a_plan);
  const Span<Vec<float>> b_corners = corners_of(footprints, b_plan);
  const PolygonPose a_pose{{}, a.facing, a.scale};
  const PolygonPose b_pose{offset, b.facing, b.scale};
  // Polygons are near if the quadrilaterals within them are.
  const Nearness of_quads =
      polygon_nearness(Quad::within(a_corners), a_pose, Quad::within(b_corners), b_pose, gap, room);
  return of_quads == Nearness::kNear || max(a_corners.size, b_corners.size) <= Quad::size
             ? of_quads
             : polygon_nearness(a_corners, a_pose, b_corners, b_pose, gap, room);
}

STREW_HOST_DEVICE bool is_rectangle_and_disc(const Footprint& first, const Footprint& second) {
  return first.form == Form::kRectangle && second.form == Form::kRound;
}

/// True if the two footprints come within `distance` of each other.
STREW_HOST_DEVICE bool bodies_near(const Footprints& footprints, const Body& a, const Body& b, float distance,
                                   Tolerance tolerance) {
  const Footprint& a_plan = footprints.list[a.footprint];
  const Footprint& b_plan = footprints.list[b.footprint];
  const float radii = outer_radius(footprints, a) + outer_radius(footprints, b);
  const float slack = kSlack * (radii + std::fabs(distance));
  const float gap = distance + (tolerance.exact ? slack + std::fabs(tolerance.excess) : tolerance.leaning(slack));
  const Vec<float> offset = to_units<float>(b.at - a.at);
  const float reach = radii + gap;
  if (reach < 0 || dot(offset, offset) > reach * reach) return false;
  if (tolerance.exact) return bodies_exactly_near(footprints, a, b, distance, tolerance);
  if (a.upright() && b.upright()) {
    if (a_plan.form == Form::kRound && b_plan.form == Form::kRound) return true;
    const float surely = (a_plan.inner * a.scale + b_plan.inner * b.scale) + (gap - 8 * slack);
    if (surely > 0 && dot(offset, offset) < surely * surely) return true;
    if (gap > 0 && is_rectangle_and_disc(a_plan, b_plan))
      return near_rectangle(offset, a.facing, a_plan.half * a.scale, b_plan.outer * b.scale + gap);
    if (gap > 0 && is_rectangle_and_disc(b_plan, a_plan))
      return near_rectangle(offset, b.facing, b_plan.half * b.scale, a_plan.outer * a.scale + gap);
    if (a_plan.form == Form::kRectangle && b_plan.form == Form::kRectangle) {
      const float widest = rectangle_gap(offset, a.facing, a_plan.half * a.scale, b.facing, b_plan.half * b.scale);
      if (widest > gap || widest <= 0.7F * gap) return widest <= gap;
    }
    const Nearness nearness = upright_nearness(footprints, a, b, offset, gap, radii);
    if (nearness != Nearness::kInDoubt) return nearness == Nearness::kNear;
  }
  return shapes_near(footprints, a, b, offset, gap, tolerance.doubt);
}

}  // namespace strew::rules
