#pragma once

#include "src/write/crowd/convex.hpp"

namespace strew::crowd {

/// From the scene's coordinates to a simulator's, which are metres from an origin nearby.
struct Frame {
  Point3 origin;
  double metres = 1;  // In one of the scene's units.

  Point local(Point point) const { return (point - origin.plan()) * metres; }
  double height(double z) const { return (z - origin.z) * metres; }
  Point3 local(Point3 point) const { return {local(point.plan()).x, local(point.plan()).y, height(point.z)}; }
  Point in_scene(Point point) const { return origin.plan() + point * (1 / metres); }

  /// Round parts are inscribed, so that they cut into nobody who stands beside them. A line with no width gets
  /// `kWallWidth`. The polygons may overlap.
  std::vector<Polygon> local(const model::Region& region) const;
};

/// What has no thickness still parts the ground, by a slit this wide.
constexpr double kWallWidth = 0.001;

}  // namespace strew::crowd
