// Plain geometry of planes, segments and convex rings, for the ground that a crowd walks on. Lengths are in metres.
#pragma once

#include "host/model/point2.hpp"

namespace strew::crowd {

using model::Point;
using model::Point3;
using model::Polygon;
using model::Ring;
using Interval = model::Range<double>;

/// Outlines are cut on a grid this fine.
constexpr double kGrid = 1e-4;

constexpr std::size_t kNone = ~std::size_t{0};

struct Plane {
  Point gradient;
  double z = 0;  // At the origin.

  double at(Point point) const { return z + dot(gradient, point); }
};

struct Segment {
  Point from;
  Point to;

  double size() const { return length(to - from); }
  Point way() const { return (to - from) * (1 / size()); }
  Point at(double share) const { return share == 1 ? to : from + (to - from) * share; }

  /// The share of the way at which the point is abreast.
  double share_of(Point point) const { return dot(point - from, to - from) / dot(to - from, to - from); }
  Point nearest_to(Point point) const { return at(std::clamp(share_of(point), 0.0, 1.0)); }

  /// How far the point is to the right of the line, which for a side of an anticlockwise ring is outside.
  double beyond(Point point) const { return cross(point - from, way()); }

  model::Bounds bounds(double margin = 0) const {
    model::Bounds both;
    both.add(model::Capsule{from, to, margin});
    return both;
  }

  /// The rectangle on its right.
  Ring strip(double width) const {
    const Point out = Point{way().y, -way().x} * width;
    return {from, from + out, to + out, to};
  }
};

inline model::Bounds bounds_of(const Ring& ring) {
  model::Bounds bounds;
  bounds.add(ring);
  return bounds;
}

/// Narrows `shares` to where a value is within `allowed`, if it runs evenly from `first` at share 0 to `last` at 1.
/// Returns false if nothing is left.
bool narrow(Interval& shares, double first, double last, Interval allowed);

// Each ring is convex and anticlockwise.

Point centre_of(const Ring& ring);

/// The point itself, if the ring holds it.
Point nearest_in(const Ring& ring, Point point);

/// The point, moved towards the ring's centre until it is `margin` inside each side.
Point moved_into(const Ring& ring, Point point, double margin);

/// True if the rings reach more than `depth` into each other.
bool overlap(const Ring& a, const Ring& b, double depth);

/// Cuts the ring from a point of its outline to the corner that is furthest across, and returns one part. A corner
/// within `snap` stands for the point. Returns nothing if the ring is no thicker than that.
Ring cut_off(Ring& ring, Point point, double snap);

/// Joins anticlockwise triangles into convex rings, by dropping the longest sides between them first. Sides shorter
/// than `pinch` stay.
std::vector<Ring> joined(std::vector<Ring> triangles, double pinch);

/// The polygon, with a corner added to each side where another corner comes within `pinch` of it. Its triangles then
/// have a side across each such gap, by which a planner can tell who fits.
Polygon with_pinch_points(const Polygon& polygon, double pinch);

}  // namespace strew::crowd
