// One layer as the back ends see it: flat arrays, and what follows from them.
#pragma once

#include "kernels/rules/ground_constraints.hpp"
#include "kernels/rules/slots.hpp"
#include "kernels/rules/spatial_hash.hpp"
#include "kernels/rules/static_constraints.hpp"

namespace strew::rules {

/// Bounds over all of a layer's objects, with their scales. They change only speed.
struct Extremes {
  float axis = 0;                   // From a pivot up to the top, or down to the bottom.
  float height = 0;                 // From the lowest bottom, or from the pivot if that is lower, to the highest top.
  bool pivots_inside = false;       // Each pivot is in its footprint, however it leans.
  bool lean_affects_pairs = false;  // How far two objects lean can change whether they crowd each other.
  float usual_lean = 0;             // Few lean more, and the broad phase takes those for large.
  float max_lean = 0;               // On the ground that this part of the layer draws from.
};

/// What the heights of their floors tell of two objects of a `stacked` layer. It changes only speed.
struct Levels {
  float same_within = 0;   // No further apart than this, they are on the same level. Negative if that is never sure.
  float apart_beyond = 0;  // Further apart than this, they are on the same level only by sharing a height.
  float error = 0;         // Of a `rough_height`.
};

struct Layer {
  Footprints footprints;
  Slots slots;
  Ground ground;
  GroundConstraints ground_constraints;
  Span<FloorChoice> site_choices;  // For sites that name a surface: choice i + 1 is the i-th.
  StaticConstraints static_constraints;
  PairConstraint pair_constraint;
  Tolerance touching;  // For a distance of 0.
  HashLevels hash;
  Extremes extremes;
  Levels levels;
  /// Its candidates follow from their random words alone, and crowd each other as upright shapes in one plane. The
  /// GPU has faster ways for such layers.
  bool planar = true;
  bool collides = false;               // Whether its own footprints may not overlap.
  Reason last_reason = Reason::kZone;  // The furthest rule that can refuse anything here.
  std::uint32_t strict_attempts = 0;
  float relax = 0;
  double expected_objects = 0;  // An estimate, as is the next: they size indexes and never change a result.
  double expected_density = 0;  // Objects per square unit where they stand.
};

STREW_HOST_DEVICE std::uint32_t attempt_budget(const Layer& layer) {
  return layer.relax > 0 ? 2 * layer.strict_attempts : layer.strict_attempts;
}

/// It never falls from one attempt to the next, so within a layer the later of a pair has the larger share.
STREW_HOST_DEVICE float relaxed_share(const Layer& layer, std::uint32_t attempt) {
  if (attempt < layer.strict_attempts) return 0;
  const std::uint32_t step = attempt - layer.strict_attempts + 1;
  return layer.relax * (static_cast<float>(step) / static_cast<float>(layer.strict_attempts));
}

STREW_HOST_DEVICE PairConstraint pair_constraint_at(const Layer& layer, std::uint32_t attempt) {
  return layer.pair_constraint.relaxed_by(relaxed_share(layer, attempt));
}

/// Upright, and at no height.
STREW_HOST_DEVICE Body body_of(const Footprints& footprints, const Candidate& candidate) {
  const bool turns = footprints.list[candidate.footprint].form != Form::kRound;
  return {candidate.at, turns ? direction<float>(candidate.yaw) : Vec<float>{1, 0}, candidate.scale,
          candidate.footprint};
}

STREW_HOST_DEVICE float outer_radius(const Footprints& footprints, const Candidate& candidate) {
  return footprints.list[candidate.footprint].outer * candidate.scale;
}

template <typename Object>
STREW_HOST_DEVICE float personal_radius(const Layer& layer, const Object& object) {
  return layer.pair_constraint.personal_radius(outer_radius(layer.footprints, object));
}

/// No upright object of the layer has a smaller inner radius.
STREW_HOST_DEVICE float min_inner_radius(const Layer& layer) {
  auto min_inner = static_cast<float>(kLargestCoordinate);
  for (const Share& share : layer.slots.shares) {
    const float inner = layer.footprints.list[share.footprint].inner;
    min_inner = min(min_inner, inner * (inner < 0 ? layer.slots.max_scale : layer.slots.min_scale));
  }
  return min_inner;
}

/// Any two upright objects of the layer on one level whose pivots are this close crowd each other in a strict round.
STREW_HOST_DEVICE float sure_conflict_distance(const Layer& layer) {
  return layer.pair_constraint.surely_within(min_inner_radius(layer));
}

/// A `density` slot exists only if its first draw is legal ground, so that nothing piles up beside what is not.
STREW_HOST_DEVICE bool first_draw_decides_existence(const Layer& layer) {
  return layer.slots.request == Request::kDensity || layer.slots.sites_may_be_absent;
}

/// The crowding that counts as a collision, whatever the spacing.
STREW_HOST_DEVICE PairConstraint overlap_only(const Layer& layer) {
  return {.footprints = layer.collides,
          .stacked = layer.pair_constraint.stacked,
          .pivot_tolerance = {},
          .edge_tolerance = layer.touching,
          .level_gap = layer.pair_constraint.level_gap};
}

}  // namespace strew::rules
