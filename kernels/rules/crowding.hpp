// Spacing and collision between two objects of the layer being placed.
#pragma once

#include "kernels/rules/body.hpp"

namespace strew::rules {

struct Crowding {
  float pivot_gap = 0;      // Spacing from pivot to pivot; 0 for none.
  float edge_gap = 0;       // Spacing from edge to edge.
  bool footprints = false;  // Whether footprints must be more than `edge_gap` apart.

  STREW_HOST_DEVICE bool applies() const { return footprints || pivot_gap > 0; }
  STREW_HOST_DEVICE Crowding relaxed_by(float share) const {
    return {pivot_gap * (1 - share), edge_gap * (1 - share), footprints};
  }

  /// Two objects that crowd each other are no further apart than the sum of these.
  STREW_HOST_DEVICE float personal_radius(float outer_radius) const {
    return larger(pivot_gap / 2, footprints ? outer_radius + edge_gap / 2 : 0.0F);
  }
};

/// Symmetric to the last bit.
STREW_HOST_DEVICE bool crowds(const Footprints& footprints, const Crowding& crowding, const Body& a, const Body& b) {
  if (crowding.pivot_gap > 0) {
    const Vec<float> offset = to_units<float>(b.at - a.at);
    const float reach = crowding.pivot_gap * (1 + kSlack);
    if (dot(offset, offset) <= reach * reach) return true;
  }
  return crowding.footprints && bodies_near(footprints, a, b, crowding.edge_gap, InDoubt::kNear);
}

}  // namespace strew::rules
