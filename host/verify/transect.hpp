// A straight line in plan, and where shapes lie along it.
#pragma once

#include <optional>

#include "host/verify/terrain.hpp"

namespace strew::verify {

/// Distances along a transect.
using Stretch = model::Range<double>;

/// Where a triangle meets the vertical plane through `from`, along the unit vector `way`. Each end is a distance and a
/// height, the nearer first.
std::optional<std::array<Point, 2>> cut_by_plane(Point from, Point way, const Triangle& triangle);

struct Transect {
  /// It is at least `shortest` long, and runs along +x if the points are the same.
  Transect(Point start, Point end, double shortest);

  Point at(double distance) const { return from + way * distance; }
  model::Bounds bounds(double grown_by) const;

  /// The part that is in the capsule. For a radius of 0, that is where the two cross.
  std::optional<Stretch> stretch_in(const model::Capsule& capsule) const;

  /// The parts that are within `width` of the region's edges, and the other parts that are inside its polygons.
  struct Stretches {
    std::vector<Stretch> on_edges;
    std::vector<Stretch> inside;
  };
  Stretches stretches_in(const IndexedRegion& region, double width) const;

  /// The part of `cut_by_plane` that is over the transect.
  std::optional<std::array<Point, 2>> cut_through(const Triangle& triangle) const;

  Point from;
  Point way;  // Of unit length.
  double span;
};

/// The point of a segment that is nearest to `point`.
inline Point nearest_on(Point from, Point to, Point point) {
  return point + nearest_to_origin(from - point, to - point);
}

}  // namespace strew::verify
