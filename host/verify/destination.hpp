// The target of a `reach`, and when a walker has arrived at it.
#pragma once

#include "host/verify/walker.hpp"

namespace strew::verify {

class Destination {
 public:
  /// The world must hold all the objects of a target layer.
  explicit Destination(const Scenery& scenery);

  /// In plan. 0 inside, and `kUnlimited` if there is no target.
  double distance_from(Point point) const;

  /// True if the walker is within `tolerance` of the target, on its level and in sight of it. It may first go straight
  /// towards a part that is up to `stride` further off.
  bool is_reached(const Walker& walker, Point3 from, double tolerance, double stride) const;

 private:
  struct Part {
    model::Capsule shape;
    model::Range<double> z;  // Unlimited: on the lowest floor.
  };

  IndexedRegion region_;
  model::Range<double> z_;
  std::vector<Part> parts_;  // The sides of the region, or of the objects.
  BoundsIndex index_;
};

}  // namespace strew::verify
