// Regions (zones and obstacles), and the exact tests of a footprint against them. The tests use doubles: one edge may
// be 100 km long.
#pragma once

#include "kernels/geometry/body.hpp"
#include "kernels/geometry/packed_polygons.hpp"

namespace strew::rules {

/// All that lies within `radius` of a segment: a polygon's side, a line with round ends, or a disc.
struct Stroke {
  Vec<double> from;
  Vec<double> to;
  double radius = 0;
  std::uint32_t owner = 0;

  /// True only if the stroke is further than `distance` from the point. This quick test rules out most of a leaf's
  /// strokes.
  STREW_HOST_DEVICE bool is_beyond(Vec<double> point, double distance) const {
    const Vec<double> a = from - point;
    const Vec<double> b = to - point;
    const double outside = max(max(min(a.x, b.x), -max(a.x, b.x)), max(min(a.y, b.y), -max(a.y, b.y)));
    return outside > 1.001 * radius + distance;
  }
};

/// What some of a region's strokes and pieces belong to.
struct Owner {
  HeightInterval interval;
  std::uint8_t tags = 0;
};

/// An area: the union of `strokes` and `interior`. Every side of the interior's polygons is among the strokes. A zone
/// of very many corners has `packed` in place of both BVHs, so search with `any_stroke` and `any_piece`.
struct Region {
  Bvh<Stroke> strokes;
  Bvh<Trapezoid> interior;
  Span<Owner> owners;  // Empty: the whole region is at all heights.
  float slack = 0;     // How far snapping may have moved the region from what the user gave.
  PackedPolygons packed{};
};

/// Ground to stay inside.
struct Zone {
  Region outline;           // The union of all parts, with round ones inscribed.
  Bvh<Stroke> round_parts;  // The round parts again, exactly.
  float bulge = 0;          // How far the round parts reach beyond the outline.
};

/// True if `test` accepts a stroke. `test` is offered at least the strokes within `reach` ticks of `at`.
template <typename Test>
STREW_HOST_DEVICE bool any_stroke(const Region& region, Position at, std::int64_t reach, Test test) {
  if (region.packed.corners.empty()) return any_item(region.strokes, at, reach, test);
  return any_side(region.packed, at, reach, [&](Vec<double> from, Vec<double> to) { return test(Stroke{from, to}); });
}

/// True if `test` accepts a trapezoid of the interior. `test` is offered at least the trapezoids within `reach` ticks
/// of `at`.
template <typename Test>
STREW_HOST_DEVICE bool any_piece(const Region& region, Position at, std::int64_t reach, Test test) {
  if (region.packed.corners.empty()) return any_item(region.interior, at, reach, test);
  const Box about = box_about(at, reach + 4);  // Boxes reach a few ticks beyond what they hold.
  return any_item(region.packed.interior, at, reach, [&](const Stretch& stretch) {
    return box_in_reach(stretch.box, at, reach) &&
           any_trapezoid(region.packed, stretch, to_units<double>(about.low).y, to_units<double>(about.high).y, test);
  });
}

STREW_HOST_DEVICE bool in_piece(const Trapezoid& piece, Vec<double> point) {
  // Half open, so that the cut between two pieces belongs to one of them.
  if (point.y < piece.bottom || point.y >= piece.top) return false;
  const double up = (point.y - piece.bottom) / (piece.top - piece.bottom);
  return point.x >= piece.bottom_left + up * (piece.top_left - piece.bottom_left) &&
         point.x <= piece.bottom_right + up * (piece.top_right - piece.bottom_right);
}

template <typename Counts = Everything>
STREW_HOST_DEVICE bool in_interior(const Region& region, Vec<double> point, const Counts& counts = {}) {
  return any_piece(region, to_ticks(point), 2,
                   [&](const Trapezoid& piece) { return in_piece(piece, point) && counts(piece); });
}

/// The share of the way along the segment, from 0 to 1, at which it is nearest to the point.
STREW_HOST_DEVICE double nearest_share(Vec<double> from, Vec<double> to, Vec<double> point) {
  const Vec<double> along = to - from;
  const double ahead = dot(point - from, along);
  return ahead <= 0 ? 0 : min(ahead / dot(along, along), 1.0);
}

STREW_HOST_DEVICE double squared_distance_to_axis(const Stroke& stroke, Vec<double> point) {
  const Vec<double> across =
      (point - stroke.from) - (stroke.to - stroke.from) * nearest_share(stroke.from, stroke.to, point);
  return dot(across, across);
}

/// `distance` with the tolerance and a region's slack applied.
STREW_HOST_DEVICE double gap_with(float slack, float radius, float distance, Tolerance tolerance) {
  if (tolerance.exact) return tolerance.exactly(distance);
  return distance + tolerance.leaning(slack + kSlack * (radius + std::fabs(distance)));
}

STREW_HOST_DEVICE double gap_to(const Region& region, float radius, float distance, Tolerance tolerance) {
  return gap_with(region.slack, radius, distance, tolerance);
}

/// A quick test of whether a stroke comes within `gap` of a body of this outer radius, whose pivot is at `pivot`.
STREW_INLINE Nearness stroke_nearness(const Footprints& footprints, const Stroke& stroke, const Body& body,
                                      Vec<double> pivot, float radius, float gap) {
  const Vec<float> from = convert<float>(stroke.from - pivot);
  const Vec<float> to = convert<float>(stroke.to - pivot);
  const auto width = static_cast<float>(stroke.radius);
  // Floats lose much of a long stroke, which is then left to the exact test.
  const float room = kRoomToSpare * (radius + std::fabs(gap)) +
                     2e-6F * (width + std::fabs(from.x) + std::fabs(from.y) + std::fabs(to.x) + std::fabs(to.y));
  const float to_pivot = std::sqrt(squared_distance_to_segment(-from, to - from)) - (width + gap);
  if (to_pivot > radius + room) return Nearness::kFar;
  const Footprint& footprint = footprints.list[body.footprint];
  if (!body.upright() || !footprint.holds_pivot() || footprint.form == Form::kHalfDisc) return Nearness::kInDoubt;
  if (footprint.form == Form::kRound)
    return to_pivot < radius - room && radius + width + gap > room ? Nearness::kNear : Nearness::kInDoubt;
  const float per_unit = 1 / body.scale;
  const Vec<float> own_from = in_frame(body.facing, from) * per_unit;
  const Vec<float> own_to = in_frame(body.facing, to) * per_unit;
  const Span<Vec<float>> corners = corners_of(footprints, footprint);
  return corners.size <= Quad::size
             ? segment_nearness(Quad(corners), own_from, own_to, (width + gap) * per_unit, room * per_unit)
             : segment_nearness(corners, own_from, own_to, (width + gap) * per_unit, room * per_unit);
}

/// The exact test of whether a stroke comes within `gap` of a body of this outer radius.
STREW_OUT_OF_LINE bool stroke_exactly_near(const Footprints& footprints, const Stroke& stroke, const Body& body,
                                           float radius, double gap, InDoubt doubt) {
  const Vec<double> pivot = to_units<double>(body.at);
  const Footprint& footprint = footprints.list[body.footprint];
  const double reach = stroke.radius + static_cast<double>(radius) + gap;
  const double squared = squared_distance_to_axis(stroke, pivot);
  if (reach < 0 || squared > reach * reach) return false;
  const double surely = stroke.radius + static_cast<double>(footprint.inner * body.scale - 8 * kSlack * radius) + gap;
  if (body.upright() && (footprint.corner_count == 1 || (surely > 0 && squared < surely * surely))) return true;
  const Convex<double> segment{.corners = {footprints.corners.data, 2},
                               .origin = stroke.from - pivot,
                               .x_axis = stroke.to - stroke.from,
                               .y_axis = {},
                               .margin = stroke.radius};
  return !apart(shape_of<double>(footprints, body, {}, doubt), segment, gap);
}

template <typename Counts = Everything>
STREW_HOST_DEVICE bool strokes_near(const Footprints& footprints, const Region& region, const Body& body,
                                    float distance, Tolerance tolerance, const Counts& counts = {}) {
  const float radius = outer_radius(footprints, body);
  const double gap = gap_to(region, radius, distance, tolerance);
  const Vec<double> pivot = to_units<double>(body.at);
  const double furthest = 1.001 * max(static_cast<double>(radius) + gap, 0.0);
  const std::int64_t search = ticks_beyond(max(radius + static_cast<float>(gap), 0.0F));
  return any_stroke(region, body.at, search, [&](const Stroke& stroke) {
    if (stroke.is_beyond(pivot, furthest)) return false;
    const Nearness nearness = stroke_nearness(footprints, stroke, body, pivot, radius, static_cast<float>(gap));
    return nearness != Nearness::kFar && counts(stroke) &&
           (nearness == Nearness::kNear || stroke_exactly_near(footprints, stroke, body, radius, gap, tolerance.doubt));
  });
}

STREW_HOST_DEVICE bool pivot_is_inside(const Footprints& footprints, const Body& body) {
  const Footprint& footprint = footprints.list[body.footprint];
  return footprint.holds_pivot() && (body.upright() || (footprint.bottom <= 0 && footprint.top >= 0));
}

/// Some point of the footprint. A footprint that meets no stroke is inside a region exactly if this point is.
STREW_HOST_DEVICE Vec<double> point_of(const Footprints& footprints, const Body& body) {
  const Vec<double> pivot = to_units<double>(body.at);
  if (pivot_is_inside(footprints, body) && footprints.list[body.footprint].inner > 0) return pivot;
  const Convex<double> shape = shape_of(footprints, body, pivot);
  Vec<double> sum;  // Well inside, since a listed footprint may touch what it is tested against.
  for (std::uint32_t i = 0; i < shape.corners.size; ++i) sum = sum + (shape.corner(i) - pivot);
  const Vec<double> bulge = shape.y_axis * (shape.half_disc ? static_cast<double>(shape.corners[1].x) / 2 : 0);
  return pivot + sum * (1.0 / shape.corners.size) + bulge;
}

/// True if the point is within `distance` of a stroke.
template <typename Counts = Everything>
STREW_HOST_DEVICE bool on_edge(const Region& region, Vec<double> point, double distance, const Counts& counts = {}) {
  return any_stroke(region, to_ticks(point), ticks_beyond(static_cast<float>(distance)), [&](const Stroke& stroke) {
    const double reach = stroke.radius + distance;
    return squared_distance_to_axis(stroke, point) <= reach * reach && counts(stroke);
  });
}

/// Under a negative gap, a bare point may touch what it must keep off. On a seam it touches several parts and yet is
/// deep in their union: then `holds(step)` is true all round it. The steps are skew, so that no usual seam follows one.
template <typename Holds>
STREW_HOST_DEVICE bool surrounded(double gap, Holds holds) {
  Vec<double> step{1.3 * gap, 1.2 * gap};
  for (int turn = 0; turn < 4; ++turn, step = left_of(step)) {
    if (!holds(step)) return false;
  }
  return true;
}

/// True if the footprint comes within `distance` of the region, or lies in it.
template <typename Counts = Everything>
STREW_HOST_DEVICE bool region_near(const Footprints& footprints, const Region& region, const Body& body, float distance,
                                   Tolerance tolerance, const Counts& counts = {}) {
  if (strokes_near(footprints, region, body, distance, tolerance, counts)) return true;
  const Vec<double> point = point_of(footprints, body);
  const double gap = gap_to(region, 0, distance, tolerance);
  // Under a negative gap, a point that is barely inside is not near.
  if (gap < 0 && on_edge(region, point, tolerance.exact ? -gap : static_cast<double>(region.slack), counts)) {
    return tolerance.exact &&
           surrounded(gap, [&](Vec<double> step) { return in_interior(region, point + step, counts); });
  }
  return in_interior(region, point, counts);
}

STREW_HOST_DEVICE bool in_one_round_part(const Footprints& footprints, const Zone& zone, const Body& body, float margin,
                                         Tolerance tolerance) {
  const float radius = outer_radius(footprints, body);
  const Convex<double> shape = shape_of(footprints, body, to_units<double>(body.at));
  const double kept = shape.margin + gap_to(zone.outline, radius, margin, tolerance);
  return any_item(zone.round_parts, body.at, ticks_beyond(std::fabs(tolerance.excess)), [&](const Stroke& part) {
    const double room = part.radius - kept;
    const double pivot_room = room - static_cast<double>(shape.half_disc ? radius : 0);
    if (pivot_room <= 0 || squared_distance_to_axis(part, shape.origin) >= pivot_room * pivot_room) return false;
    for (std::uint32_t i = 0; i < shape.corners.size; ++i) {
      if (squared_distance_to_axis(part, shape.corner(i)) >= room * room) return false;
    }
    return true;
  });
}

/// A listed point may lie on the outline.
STREW_HOST_DEVICE bool in_outline(const Region& outline, Vec<double> point, Tolerance tolerance) {
  return in_interior(outline, point) || (tolerance.excess < 0 && on_edge(outline, point, -tolerance.exactly(0)));
}

/// True if the pivot lies in the zone, and the footprint does with `margin` to spare.
STREW_HOST_DEVICE bool in_zone(const Footprints& footprints, const Zone& zone, const Body& body, float margin,
                               Tolerance tolerance) {
  if (!zone.round_parts.items.empty() && in_one_round_part(footprints, zone, body, margin, tolerance)) return true;
  const bool pivot_will_do = !tolerance.exact && pivot_is_inside(footprints, body);
  return in_outline(zone.outline, to_units<double>(body.at), tolerance) &&
         (pivot_will_do || in_outline(zone.outline, point_of(footprints, body), tolerance)) &&
         !strokes_near(footprints, zone.outline, body, margin, tolerance);
}

}  // namespace strew::rules
