// The static constraints: every rule against what never moves while a layer is placed.
#pragma once

#include "kernels/geometry/region.hpp"
#include "kernels/rules/cell_class.hpp"

namespace strew::rules {

/// A distance to keep from, or to stay within of, a region or the bodies of an earlier layer.
struct Proximity {
  Reason reason = Reason::kNone;
  bool from_pivot = false;  // If false, the distance is measured from the footprint's edge.
  float distance = 0;
  Region region;
  Bvh<Body> bodies;
  Tolerance tolerance;
  bool by_true_shapes = false;  // The region is the shadow of `Posing::obstacles`, which have the last word.

  /// `relaxed` is the share by which `keep_away` distances shrink.
  STREW_HOST_DEVICE float distance_when(float relaxed) const {
    return reason == Reason::kKeepAway ? distance * (1 - relaxed) : distance;
  }
};

struct StaticConstraints {
  Span<Zone> zones;         // Several under `per_zone`; none for points and children that have no zone.
  Box part = everywhere();  // Holds every draw, where only a part of the zones is being solved.
  bool pivot_only = false;  // `contain: pivot`.
  bool pinned = false;      // An object needs a floor, and keeps no other rule.
  float margin = 0;
  Tolerance tolerance;          // For the edges of zones and surfaces.
  Span<Proximity> proximities;  // In order of reason.
  CellClassGrid grid;
  // The parent of each earlier object by serial number, for a layer that rests on or sits at such objects.
  Span<std::uint32_t> parents;
};

}  // namespace strew::rules
