// One layer as the back ends see it: plain structs and flat arrays. A `Layer` goes to the device as it is, so it may
// hold only numbers, enums, `Span`, `Array` and structs of those.
#pragma once

#include "kernels/rules/ground_constraints.hpp"
#include "kernels/rules/posing.hpp"
#include "kernels/rules/slots.hpp"
#include "kernels/rules/spatial_hash.hpp"
#include "kernels/rules/species.hpp"
#include "kernels/rules/static_constraints.hpp"

namespace strew::rules {

/// Bounds over all of a layer's objects, scale included. A loose bound costs only speed.
struct Extremes {
  float axis = 0;                   // From a pivot up to the top, or down to the bottom.
  float height = 0;                 // From the lowest bottom, or from the pivot if that is lower, to the highest top.
  bool pivots_inside = false;       // Each pivot is in its footprint, however it leans.
  bool lean_affects_pairs = false;  // The leans of two objects can change whether they conflict.
  float usual_lean = 0;             // Few objects lean more, and the broad phase treats them as large.
  float max_lean = 0;               // The maximum over the ground that this part of the layer draws from.
};

/// What the heights of their floors tell of two objects of a `stacked` layer. Only the broad phase reads it.
struct Levels {
  float same_within = 0;   // Floors no further apart are on the same level. Negative if that is never sure.
  float apart_beyond = 0;  // Objects on floors further apart are on the same level only by sharing a height.
  float error = 0;         // The maximum error of a `rough_height`.
};

struct Layer {
  Footprints footprints;
  Slots slots;
  Ground ground;
  GroundConstraints ground_constraints;
  Span<FloorChoice> site_choices;  // For sites that name a surface: choice i + 1 is the i-th.
  StaticConstraints static_constraints;
  PairConstraint pair_constraint;
  Fields fields;
  Mix mix;
  Posing posing;
  bool thins = false;  // A finished `fill` is thinned, by `thinning` and by its species' masks.
  Mask thinning;
  Span<Attribute> attributes;
  Tolerance touching;   // The tolerance of tests at a distance of 0.
  Tolerance colliding;  // That of tests at the scene's `gap`.
  HashLevels hash;
  Extremes extremes;
  Levels levels;
  /// The layer's candidates follow from their random words alone, and conflict as upright shapes in one plane.
  bool planar = true;
  bool in_space = false;               // The layer is posed, or an earlier one has free bodies.
  bool collides = false;               // The layer's own footprints may not overlap.
  Reason last_reason = Reason::kZone;  // The furthest rule that can refuse anything here.
  std::uint32_t strict_attempts = 0;
  float relax = 0;
  double expected_objects = 0;  // An estimate, which sizes indexes and never changes a result.
  double expected_density = 0;  // An estimate of the objects per square unit where they stand.
};

/// True if a candidate is more than its slot's traits at the place that its words give.
STREW_HOST_DEVICE bool varies(const Layer& layer) {
  return !layer.mix.empty() || !layer.slots.tracks.empty() || layer.posing.applies();
}

/// The footprints that the layer's objects may take, besides any that its sites name.
STREW_HOST_DEVICE Span<Share> footprints_of(const Layer& layer) {
  return layer.posing.applies() ? layer.posing.stances : layer.slots.shares;
}

/// True if some draws are turned away by chance.
STREW_HOST_DEVICE bool is_masked(const Layer& layer) {
  return !layer.ground_constraints.mask.empty() || layer.slots.strata.applies;
}

STREW_HOST_DEVICE bool mask_reads_floor(const Layer& layer) {
  return layer.ground_constraints.mask.reads_floor || layer.slots.strata.deals_species;
}

STREW_HOST_DEVICE std::uint32_t attempt_budget(const Layer& layer) {
  return layer.relax > 0 ? 2 * layer.strict_attempts : layer.strict_attempts;
}

/// The share by which an attempt relaxes spacing. It never falls from one attempt to the next, so within a layer the
/// later of a pair has the larger share.
STREW_HOST_DEVICE float relaxed_share(const Layer& layer, std::uint32_t attempt) {
  if (attempt < layer.strict_attempts) return 0;
  const std::uint32_t step = attempt - layer.strict_attempts + 1;
  return layer.relax * (static_cast<float>(step) / static_cast<float>(layer.strict_attempts));
}

STREW_HOST_DEVICE PairConstraint pair_constraint_at(const Layer& layer, std::uint32_t attempt) {
  return layer.pair_constraint.relaxed_by(relaxed_share(layer, attempt));
}

/// A candidate's body, upright and at no height.
STREW_HOST_DEVICE Body body_of(const Footprints& footprints, const Candidate& candidate) {
  const Footprint& footprint = footprints.list[candidate.footprint];
  const bool turns = footprint.form != Form::kRound || footprint.is_free;
  return {.at = candidate.at,
          .facing = turns ? direction<float>(candidate.yaw) : Vec<float>{1, 0},
          .scale = candidate.scale,
          .footprint = candidate.footprint,
          .spacing = candidate.spacing};
}

STREW_HOST_DEVICE float outer_radius(const Footprints& footprints, const Candidate& candidate) {
  return footprints.list[candidate.footprint].outer * candidate.scale;
}

template <typename Object>
STREW_HOST_DEVICE float personal_radius(const Layer& layer, const Object& object) {
  return layer.pair_constraint.personal_radius(outer_radius(layer.footprints, object), object.spacing);
}

/// No upright object of the layer has a smaller inner radius.
STREW_HOST_DEVICE float min_inner_radius(const Layer& layer) {
  auto min_inner = static_cast<float>(kLargestCoordinate);
  for (const Share& share : footprints_of(layer)) {
    const float inner = layer.footprints.list[share.footprint].inner;
    min_inner = min(min_inner, inner * (inner < 0 ? layer.slots.max_scale : layer.slots.min_scale));
  }
  return min_inner;
}

/// Any two upright objects of the layer on one level whose pivots are this close conflict in a strict round.
STREW_HOST_DEVICE float sure_conflict_distance(const Layer& layer) {
  return layer.pair_constraint.surely_within(min_inner_radius(layer));
}

/// The rough height of the floor under one of the layer's objects.
STREW_HOST_DEVICE float rough_height_of(const Layer& layer, double z, bool on_level_deck) {
  const Grounding& grounding = layer.ground_constraints.grounding;
  const bool is_even = on_level_deck && !grounding.is_uneven() && !layer.ground.has_seams();
  return rough_height(z, layer.levels.error, grounding.embed && !is_even);
}

/// A `density` slot exists only if its first draw is legal ground, so that nothing piles up beside what is not.
STREW_HOST_DEVICE bool first_draw_decides_existence(const Layer& layer) {
  return layer.slots.is_ranked() || layer.slots.sites_may_be_absent;
}

/// The pair constraint that only a collision breaks, whatever the spacing.
STREW_HOST_DEVICE PairConstraint overlap_only(const Layer& layer) {
  return {.edge_gap = layer.pair_constraint.min_gap,
          .footprints = layer.collides,
          .stacked = layer.pair_constraint.stacked,
          .true_shapes = layer.pair_constraint.true_shapes,
          .is_free = layer.pair_constraint.is_free,
          .pivot_tolerance = {},
          .edge_tolerance = layer.colliding,
          .level_gap = layer.pair_constraint.level_gap,
          .min_gap = layer.pair_constraint.min_gap};
}

}  // namespace strew::rules
