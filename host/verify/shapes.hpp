// The verifier's distance tests. They share no code with the kernels, and use another method, GJK, in doubles.
#pragma once

#include <array>
#include <span>

#include "host/model/footprint.hpp"

namespace strew::verify {

using model::Footprint;
using model::Point;
using model::Point3;
using model::set_rotation;

/// The point of a segment that is nearest to the origin.
Point nearest_to_origin(Point a, Point b);

/// How far the plan's `middle_of` is from its edge, at least.
double clearance_of_middle(const model::Plan& plan);

/// The footprint's furthest points in many directions, anticlockwise, as offsets from its pivot.
std::vector<Point> boundary_points(const Footprint& footprint);

/// True if the gap is less than `distance`. Below 0, that means an overlap deeper than its size.
bool closer_than(const Footprint& a, const Footprint& b, double distance);
bool closer_than(const Footprint& footprint, const model::Capsule& capsule, double distance);

/// The polygon is convex, of either winding, and given as offsets from the footprint's pivot.
bool closer_than(const Footprint& footprint, std::span<const Point> polygon, double distance);

/// A bare point that may touch things by `-distance` can lie on a seam between several. True if `holds(offset)` finds
/// it enclosed by them.
template <typename Holds>
bool is_enclosed(const Footprint& footprint, double distance, Holds holds) {
  constexpr std::array<Point, 4> kAbout{{{1.3, 1.2}, {-1.2, 1.3}, {-1.3, -1.2}, {1.2, -1.3}}};
  return distance < 0 && footprint.is_point() &&
         std::ranges::all_of(kAbout, [&](Point way) { return holds(way * distance); });
}

/// True if the capsule holds the footprint and all within `margin` of it.
bool holds(const model::Capsule& capsule, const Footprint& footprint, double margin);

}  // namespace strew::verify
