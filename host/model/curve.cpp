#include "host/model/curve.hpp"

#include <numbers>

#include "host/model/degrees.hpp"
#include "kernels/geometry/angle.hpp"

namespace strew::model {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

/// Calls `visit(length)` where the line from `from` along the unit vector `way` meets the circle, or all but
/// touches it.
template <typename Visit>
void meet_circle(Point from, Point way, Point centre, double radius, Visit visit) {
  const double aside = cross(way, centre - from);
  const double squared = (radius - aside) * (radius + aside);
  if (squared < -1e-4 * radius * radius) return;  // Rounding may take a tangent a little way off.
  const double half_chord = std::sqrt(std::max(squared, 0.0));
  visit(dot(way, centre - from) - half_chord);
  visit(dot(way, centre - from) + half_chord);
}

void cross_line(const Curve& curve, Point from, Point way, std::vector<double>& lengths) {
  if (curve.curvature != 0) {
    meet_circle(from, way, centre_of(curve), std::abs(1 / curve.curvature),
                [&](double along) { lengths.push_back(projection_on(curve, from + way * along)); });
  } else if (const double sine = cross(curve.way, way); sine != 0) {
    lengths.push_back(cross(from - curve.from, way) / sine);
  }
}

void cross_circle(const Curve& curve, Point centre, double radius, std::vector<double>& lengths) {
  if (curve.curvature == 0) {
    meet_circle(curve.from, curve.way, centre, radius, [&](double along) { lengths.push_back(along); });
    return;
  }
  // Two circles meet on their radical axis.
  const Curve between = segment_between(centre_of(curve), centre);
  if (between.length == 0) return;
  const double own = 1 / curve.curvature;
  const double to_axis = ((own - radius) * (own + radius) / between.length + between.length) / 2;
  cross_line(curve, point_on(between, to_axis), left_of(between.way), lengths);
}

}  // namespace

double angle_between(Point from, Point to) {
  const Point turn{dot(from, to), cross(from, to)};
  if (turn == Point{}) return 0;
  const double degrees = static_cast<std::int32_t>(rules::angle_of({turn.x, turn.y})) * (360 / rules::kAnglesPerTurn);
  // One step of Newton's method takes the angle from 32 bits to a double's precision.
  return degrees / kDegreesPerRadian + cross(direction_at(degrees), turn) / length(turn);
}

Curve segment_between(Point from, Point to) {
  const double span = length(to - from);
  return {from, span > 0 ? Point{(to.x - from.x) / span, (to.y - from.y) / span} : Point{1, 0}, span};
}

Curve circle_about(Point centre, double radius) {
  return {centre + Point{radius, 0}, {0, 1}, 2 * std::numbers::pi * radius, 1 / radius};
}

Curve part_of(const Curve& curve, double from, double to) {
  if (curve.curvature == 0 || from == 0) return {curve.from + curve.way * from, curve.way, to - from, curve.curvature};
  const Point turn = direction_at(from * curve.curvature * kDegreesPerRadian);
  const Point left = left_of(curve.way);
  return {curve.from + (curve.way * turn.y + left * (1 - turn.x)) * (1 / curve.curvature),
          curve.way * turn.x + left * turn.y, to - from, curve.curvature};
}

std::optional<Curve> offset_of(const Curve& curve, double to_left) {
  const double scale = 1 - curve.curvature * to_left;
  if (scale < 1e-9) return std::nullopt;
  return Curve{curve.from + left_of(curve.way) * to_left, curve.way, curve.length * scale, curve.curvature / scale};
}

Bounds bounds_of(const Curve& curve) {
  Bounds bounds;
  const double radians = curve.length * std::abs(curve.curvature);
  if (radians > std::numbers::pi) {
    bounds.add(centre_of(curve), std::abs(1 / curve.curvature));
    return bounds;
  }
  bounds.add(curve.from);
  bounds.add(point_on(curve, curve.length));
  return bounds.grown(curve.length * radians / 8);  // No less than the sagitta.
}

double projection_on(const Curve& curve, Point point) {
  if (curve.curvature == 0) return dot(point - curve.from, curve.way);
  const Point spoke = left_of(curve.way) * (-1 / curve.curvature);
  const double along = angle_between(spoke, point - curve.from + spoke) / curve.curvature;
  return along < 0 ? along + 2 * std::numbers::pi / std::abs(curve.curvature) : along;
}

Nearest nearest_on(const Curve& curve, Point point) {
  const auto at = [&](double along, bool is_end) {
    const Curve there = part_of(curve, along, along);
    return Nearest{there.from, there.way, length(point - there.from), is_end};
  };
  const double along = projection_on(curve, point);
  if (along >= 0 && along <= curve.length) return at(along, false);
  return std::ranges::min({at(0, true), at(curve.length, true)}, {}, &Nearest::distance);
}

void add_crossings(const Curve& curve, const Curve& other, double reach, std::vector<double>& lengths) {
  cross_circle(curve, other.from, reach, lengths);
  cross_circle(curve, point_on(other, other.length), reach, lengths);
  for (const double aside : {reach, -reach}) {
    if (other.curvature == 0) {
      cross_line(curve, other.from + left_of(other.way) * aside, other.way, lengths);
    } else {
      cross_circle(curve, centre_of(other), std::abs(1 / other.curvature + aside), lengths);
    }
  }
}

}  // namespace strew::model
