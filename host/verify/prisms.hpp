// Distances in three dimensions between the prisms of footprints, which may point any way.
#pragma once

#include "host/verify/frame.hpp"
#include "host/verify/regions.hpp"

namespace strew::verify {

struct Prism {
  Frame frame;
  const model::Plan* plan = nullptr;  // Null: a point.
  model::Range<double> z{};

  /// No part of it is further from the frame's origin.
  double radius() const;

  /// The support function, as an offset from the frame's origin.
  Point3 furthest(Point3 way) const;

  Box bounds() const;
};

/// True if the gap is less than `distance`. Below 0, that means an overlap deeper than its size.
bool closer_than(const Prism& a, const Prism& b, double distance);

/// The same for a region that is grown in plan by `pad`, between two heights.
bool closer_than(const Prism& prism, const IndexedRegion& region, double pad, model::Range<double> z, double distance);

}  // namespace strew::verify
