// Segments and arcs of circles: their offsets, nearest points and crossings.
#pragma once

#include <optional>

#include "host/model/along.hpp"
#include "host/model/point2.hpp"

namespace strew::model {

inline Point left_of(Point way) { return {-way.y, way.x}; }

/// The angle from one vector to another, in radians from -pi to pi, and the same with every maths library.
double angle_between(Point from, Point to);

/// A segment of no length runs along +x.
Curve segment_between(Point from, Point to);

/// The whole circle, anticlockwise from due east.
Curve circle_about(Point centre, double radius);

/// The centre of an arc's circle.
inline Point centre_of(const Curve& arc) { return arc.from + left_of(arc.way) * (1 / arc.curvature); }

/// The part of the curve between two lengths along it.
Curve part_of(const Curve& curve, double from, double to);

inline Point point_on(const Curve& curve, double along) { return part_of(curve, along, along).from; }

/// The parallel curve so far to the left, or if that is negative, to the right. None past an arc's centre.
std::optional<Curve> offset_of(const Curve& curve, double to_left);

Bounds bounds_of(const Curve& curve);

/// The length along the curve's whole line or circle to the point of it that is nearest. An arc's is never negative.
double projection_on(const Curve& curve, Point point);

struct Nearest {
  Point at;
  Point way;  // The curve's direction there.
  double distance = 0;
  bool is_end = false;
};

Nearest nearest_on(const Curve& curve, Point point);

/// Appends every length along `curve` at which it may pass into or out of all that lies within `reach` of `other`, and
/// some more.
void add_crossings(const Curve& curve, const Curve& other, double reach, std::vector<double>& lengths);

}  // namespace strew::model
