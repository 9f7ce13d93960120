// The verifier's geometry. It shares no code with the kernels, and uses another method, in doubles throughout.
#pragma once

#include <array>
#include <span>

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::verify {

using model::Point;
using model::Point3;

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }

/// The point of a segment.
Point nearest_to_origin(Point a, Point b);

/// A row's rotation without its asset's `rotate`: tilt times yaw.
model::Quaternion attitude_of(const model::Scene& scene, const Row& row);

inline void set_rotation(Row& row, const model::Quaternion& turn) {
  row.qx = static_cast<float>(turn.x);
  row.qy = static_cast<float>(turn.y);
  row.qz = static_cast<float>(turn.z);
  row.qw = static_cast<float>(turn.w);
}

/// In degrees, from 0 up to 360.
double yaw_of(const model::Quaternion& attitude);

/// The plan of an asset's prism where a row puts it. No asset: a point.
struct Footprint {
  const model::Plan* plan = nullptr;
  Point at;
  Point x_axis{1, 0};  // These three are the asset's axes in plan, scaled.
  Point y_axis{0, 1};
  Point z_axis;
  model::Range<double> z;  // The asset's.
  double reach = 0;        // No part of it is further from `at`.

  static Footprint of(const model::Scene& scene, const Row& row);

  bool is_tilted() const { return z_axis != Point{}; }
  bool is_point() const { return plan == nullptr || (plan->form == model::Form::kPoint && !is_tilted()); }
  Footprint pivot() const { return {.at = at}; }

  /// Its section at one of the asset's heights.
  Footprint section(double height) const {
    Footprint flat = *this;
    flat.z = {height, height};
    return flat;
  }

  /// From the asset's own coordinates to an offset from `at`.
  Point turned(Point local) const { return x_axis * local.x + y_axis * local.y; }

  /// A point well inside it.
  Point middle() const;

  /// Its furthest point that way, as an offset from `at`.
  Point furthest(Point way) const;
};

/// Its furthest points in many directions, anticlockwise, as offsets from its pivot.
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
