// A footprint against zones and obstacles. These tests use doubles: one edge may be 100 km long.
#pragma once

#include "kernels/rules/body.hpp"
#include "kernels/rules/box_tree.hpp"

namespace strew::rules {

/// All that lies within `radius` of a segment: a polygon's side, a line with round ends, or a disc.
struct Stroke {
  Vec<double> from;
  Vec<double> to;
  double radius = 0;
};

/// A piece of a polygon's interior, between two heights.
struct Trapezoid {
  double bottom = 0;
  double top = 0;
  double bottom_left = 0;
  double bottom_right = 0;
  double top_left = 0;
  double top_right = 0;
};

/// The union of its strokes and its interior. Every side of the interior's polygons is among the strokes.
struct Region {
  Tree<Stroke> strokes;
  Tree<Trapezoid> interior;
  float slack = 0;  // How far snapping may have moved it from what the user gave.
};

/// Ground to stay inside.
struct Zone {
  Region outline;            // The union of all parts, with round ones inscribed.
  Tree<Stroke> round_parts;  // The round parts again, exactly.
  float bulge = 0;           // How far they reach beyond the outline.
};

STREW_HOST_DEVICE bool in_interior(const Region& region, Vec<double> point) {
  return any_item(region.interior, to_ticks(point), 2, [&](const Trapezoid& piece) {
    // Half open, so that the cut between two pieces belongs to one of them.
    if (point.y < piece.bottom || point.y >= piece.top) return false;
    const double up = (point.y - piece.bottom) / (piece.top - piece.bottom);
    return point.x >= piece.bottom_left + up * (piece.top_left - piece.bottom_left) &&
           point.x <= piece.bottom_right + up * (piece.top_right - piece.bottom_right);
  });
}

STREW_HOST_DEVICE double squared_distance_to_axis(const Stroke& stroke, Vec<double> point) {
  const Vec<double> along = stroke.to - stroke.from;
  const Vec<double> offset = point - stroke.from;
  const double ahead = dot(offset, along);
  const double share = ahead <= 0 ? 0 : smaller(ahead / dot(along, along), 1.0);
  const Vec<double> across = offset - along * share;
  return dot(across, across);
}

STREW_HOST_DEVICE float slack_against(const Region& region, float radius, float distance) {
  return region.slack + kSlack * (radius + std::fabs(distance));
}

STREW_HOST_DEVICE bool strokes_near(const Footprints& footprints, const Region& region, const Body& body,
                                    float distance, InDoubt doubt) {
  const float radius = outer_radius(footprints, body);
  const float gap = distance + leaning(doubt, slack_against(region, radius, distance));
  const Vec<double> pivot = to_units<double>(body.at);
  const Convex<double> shape = shape_of<double>(footprints, body);
  return any_item(region.strokes, body.at, ticks_beyond(larger(radius + gap, 0.0F)), [&](const Stroke& stroke) {
    const double reach = stroke.radius + static_cast<double>(radius) + static_cast<double>(gap);
    if (reach < 0 || squared_distance_to_axis(stroke, pivot) > reach * reach) return false;
    if (shape.corners.size == 1) return true;
    const Convex<double> segment{.corners = {footprints.corners.data, 2},
                                 .origin = stroke.from - pivot,
                                 .x_axis = stroke.to - stroke.from,
                                 .y_axis = {},
                                 .margin = stroke.radius};
    return !apart(shape, segment, static_cast<double>(gap));
  });
}

/// Some point of the footprint. One that meets no stroke is inside or outside as this point is.
STREW_HOST_DEVICE Vec<double> point_of(const Footprints& footprints, const Body& body) {
  const Vec<double> pivot = to_units<double>(body.at);
  return footprints.list[body.footprint].holds_pivot() ? pivot : shape_of(footprints, body, pivot).corner(0);
}

/// True if the footprint comes within `distance` of the region, or lies in it.
STREW_HOST_DEVICE bool region_near(const Footprints& footprints, const Region& region, const Body& body, float distance,
                                   InDoubt doubt) {
  if (strokes_near(footprints, region, body, distance, doubt)) return true;
  const Vec<double> point = point_of(footprints, body);
  if (!in_interior(region, point)) return false;
  const bool snapping_matters = doubt == InDoubt::kFar && distance < region.slack;
  return !snapping_matters || !strokes_near(footprints, region, {.at = to_ticks(point)}, 0, InDoubt::kNear);
}

STREW_HOST_DEVICE bool in_one_round_part(const Footprints& footprints, const Zone& zone, const Body& body,
                                         float margin) {
  const float radius = outer_radius(footprints, body);
  const Convex<double> shape = shape_of(footprints, body, to_units<double>(body.at));
  const double kept = shape.margin + static_cast<double>(margin + slack_against(zone.outline, radius, margin));
  return any_item(zone.round_parts, body.at, 0, [&](const Stroke& part) {
    const double room = part.radius - kept;
    const double pivot_room = room - static_cast<double>(shape.half_disc ? radius : 0);
    if (pivot_room <= 0 || squared_distance_to_axis(part, shape.origin) >= pivot_room * pivot_room) return false;
    for (std::uint32_t i = 0; i < shape.corners.size; ++i) {
      if (squared_distance_to_axis(part, shape.corner(i)) >= room * room) return false;
    }
    return true;
  });
}

/// True if the pivot lies in the zone, and the footprint does with `margin` to spare.
STREW_HOST_DEVICE bool in_zone(const Footprints& footprints, const Zone& zone, const Body& body, float margin) {
  const bool in_outline =
      in_interior(zone.outline, to_units<double>(body.at)) &&
      (footprints.list[body.footprint].holds_pivot() || in_interior(zone.outline, point_of(footprints, body))) &&
      !strokes_near(footprints, zone.outline, body, margin, InDoubt::kNear);
  return in_outline || in_one_round_part(footprints, zone, body, margin);
}

}  // namespace strew::rules
