// The pair constraint: spacing and collision between two objects of the layer being placed. Two objects that break it
// *conflict*.
#pragma once

#include "kernels/geometry/body.hpp"

namespace strew::rules {

struct PairConstraint {
  float pivot_gap = 0;      // Spacing from pivot to pivot; 0 for none.
  float edge_gap = 0;       // Spacing from edge to edge.
  bool footprints = false;  // Whether footprints must be more than `edge_gap` apart.
  bool stacked = false;     // Whether two objects can be on different levels.
  Tolerance pivot_tolerance;
  Tolerance edge_tolerance;
  double level_gap = kInfinity;

  STREW_HOST_DEVICE bool applies() const { return footprints || pivot_gap > 0; }
  STREW_HOST_DEVICE PairConstraint relaxed_by(float share) const {
    assert(share >= 0 && share <= 1);
    PairConstraint relaxed = *this;
    relaxed.pivot_gap *= 1 - share;
    relaxed.edge_gap *= 1 - share;
    return relaxed;
  }

  /// Two objects that conflict are no further apart than the sum of their personal radii.
  STREW_HOST_DEVICE float personal_radius(float outer_radius) const {
    return max(pivot_gap / 2, footprints ? outer_radius + edge_gap / 2 : 0.0F);
  }

  /// Two objects on one level that each have this inner radius conflict if their pivots are this close.
  STREW_HOST_DEVICE float surely_within(float inner_radius) const {
    return max(pivot_gap, footprints ? 2 * inner_radius + edge_gap : 0.0F);
  }
};

/// The narrow phase, which every engine shares: true if two bodies conflict. It is symmetric to the last bit.
STREW_HOST_DEVICE bool conflicts(const Footprints& footprints, const PairConstraint& pair_constraint, const Body& a,
                                 const Body& b) {
  if (pair_constraint.stacked && !same_level(a.interval(), b.interval(), pair_constraint.level_gap)) return false;
  if (pair_constraint.pivot_gap > 0) {
    const Vec<float> offset = to_units<float>(b.at - a.at);
    const float reach = pair_constraint.pivot_gap * (1 + kSlack);
    if (dot(offset, offset) <= reach * reach &&
        (!pair_constraint.pivot_tolerance.exact ||
         length(to_units<double>(b.at - a.at)) <= pair_constraint.pivot_tolerance.exactly(pair_constraint.pivot_gap))) {
      return true;
    }
  }
  return pair_constraint.footprints &&
         bodies_near(footprints, a, b, pair_constraint.edge_gap, pair_constraint.edge_tolerance);
}

}  // namespace strew::rules
