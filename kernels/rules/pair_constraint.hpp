// The pair constraint: spacing and collision between two objects of the layer being placed. Two objects that break it
// *conflict*.
#pragma once

#include "kernels/geometry/pairs_in_space.hpp"

namespace strew::rules {

struct PairConstraint {
  float pivot_gap = 0;      // Spacing from pivot to pivot; 0 for none.
  float edge_gap = 0;       // Spacing from edge to edge.
  bool footprints = false;  // Whether footprints must be more than `edge_gap` apart.
  bool stacked = false;     // Whether two objects can be on different levels.
  bool true_shapes = false;
  bool is_free = false;  // Distances are in three dimensions. Such a layer is always `stacked`.
  Tolerance pivot_tolerance;
  Tolerance edge_tolerance;
  double level_gap = kInfinity;

  // Where each object has its own spacing, the gaps above are the widest, and a pair keeps `own_share` of the sum of
  // its two spacings.
  float own_share = 0;  // A half, unless it is relaxed. 0: all keep the same.
  float min_share = 1;  // The least spacing, as a share of the widest.
  float min_gap = 0;    // The scene's `gap`, which no pair of footprints gives up. `edge_gap` is no less.

  STREW_HOST_DEVICE bool varies() const { return own_share > 0; }
  STREW_HOST_DEVICE float spacing() const { return pivot_gap > 0 ? pivot_gap : edge_gap; }

  /// The constraint that every pair keeps.
  STREW_HOST_DEVICE PairConstraint least() const {
    return {pivot_gap * min_share, edge_gap * min_share, footprints, stacked, true_shapes, is_free,
            pivot_tolerance,       edge_tolerance,       level_gap};
  }

  STREW_HOST_DEVICE bool applies() const { return footprints || pivot_gap > 0; }
  STREW_HOST_DEVICE PairConstraint relaxed_by(float share) const {
    assert(share >= 0 && share <= 1);
    PairConstraint relaxed = *this;
    relaxed.pivot_gap *= 1 - share;
    relaxed.edge_gap = max(edge_gap * (1 - share), min_gap);
    relaxed.own_share *= 1 - share;
    return relaxed;
  }

  /// Two objects that conflict are no further apart than the sum of their personal radii.
  STREW_HOST_DEVICE float personal_radius(float outer_radius) const {
    return max(pivot_gap / 2, footprints ? outer_radius + edge_gap / 2 : 0.0F);
  }

  /// The same, for an object whose own spacing is known.
  STREW_HOST_DEVICE float personal_radius(float outer_radius, float own_spacing) const {
    if (!varies()) return personal_radius(outer_radius);
    const float half = own_share * own_spacing;
    return pivot_gap > 0 ? max(half, footprints ? outer_radius + min_gap / 2 : 0.0F)
                         : outer_radius + max(half, min_gap / 2);
  }

  /// The distances that two objects keep, from pivot to pivot and from edge to edge.
  STREW_HOST_DEVICE float pivot_gap_of(const Body& a, const Body& b) const {
    return varies() ? own_share * (a.spacing + b.spacing) : pivot_gap;
  }
  STREW_HOST_DEVICE float edge_gap_of(const Body& a, const Body& b) const {
    return varies() && pivot_gap == 0 ? max(own_share * (a.spacing + b.spacing), min_gap) : edge_gap;
  }

  /// Two objects on one level that each have this inner radius conflict if their pivots are this close.
  STREW_HOST_DEVICE float surely_within(float inner_radius) const {
    return max(pivot_gap * min_share, footprints ? 2 * inner_radius + edge_gap * min_share : 0.0F);
  }
};

STREW_OUT_OF_LINE bool free_bodies_conflict(const Footprints& footprints, const PairConstraint& pair_constraint,
                                            const Body& a, const Body& b) {
  if (pair_constraint.pivot_gap > 0) {
    const float gap = pair_constraint.pivot_gap_of(a, b);
    const Point3 offset = at_height(to_units<double>(b.at - a.at), b.ground - a.ground);
    const double reach = pair_constraint.pivot_tolerance.exact ? pair_constraint.pivot_tolerance.exactly(gap)
                                                               : static_cast<double>(gap * (1 + kSlack));
    if (dot(offset, offset) <= reach * reach) return true;
  }
  if (!pair_constraint.footprints) return false;
  const float gap = pair_constraint.edge_gap_of(a, b);
  const float reach =
      1.001F * (footprints.list[a.footprint].outer * a.scale + footprints.list[b.footprint].outer * b.scale + gap);
  const Vec<float> in_plan = to_units<float>(b.at - a.at);
  return dot(in_plan, in_plan) <= reach * reach && near_in_space(footprints, a, b, gap, pair_constraint.true_shapes);
}

/// The narrow phase, which every engine shares: true if two bodies conflict. It is symmetric to the last bit.
STREW_HOST_DEVICE bool conflicts(const Footprints& footprints, const PairConstraint& pair_constraint, const Body& a,
                                 const Body& b) {
  if (pair_constraint.stacked) {
    if (pair_constraint.is_free) return free_bodies_conflict(footprints, pair_constraint, a, b);
    if (!same_level(a.interval(), b.interval(), pair_constraint.level_gap)) return false;
  }
  if (pair_constraint.pivot_gap > 0) {
    const float gap = pair_constraint.pivot_gap_of(a, b);
    const Vec<float> offset = to_units<float>(b.at - a.at);
    const float reach = gap * (1 + kSlack);
    if (dot(offset, offset) <= reach * reach &&
        (!pair_constraint.pivot_tolerance.exact ||
         length(to_units<double>(b.at - a.at)) <= pair_constraint.pivot_tolerance.exactly(gap))) {
      return true;
    }
  }
  const float edge_gap = pair_constraint.edge_gap_of(a, b);
  return pair_constraint.footprints && bodies_near(footprints, a, b, edge_gap, pair_constraint.edge_tolerance) &&
         (!pair_constraint.true_shapes || near_in_space(footprints, a, b, edge_gap, true));
}

}  // namespace strew::rules
