#pragma once

#include "kernels/rules/layer.hpp"

namespace strew::rules {

/// The furthest rule that can refuse anything, for a layer that has its proximities and its shares.
STREW_HOST_DEVICE Reason last_reason_of(const Layer& layer) {
  const float kept_by_collision = layer.collides && layer.planar ? max(2 * min_inner_radius(layer), 0.0F) : 0;
  if (layer.pair_constraint.edge_gap > layer.pair_constraint.min_gap ||
      layer.pair_constraint.pivot_gap > kept_by_collision)
    return Reason::kSpacing;
  if (layer.collides) return Reason::kCollision;
  if (!layer.mix.empty()) return Reason::kCollision;  // A species may have rules of its own.
  const Span<Proximity> proximities = layer.static_constraints.proximities;
  const Reason of_ground = layer.ground_constraints.reach.applies              ? Reason::kUnreachable
                           : layer.ground_constraints.matters || !layer.planar ? Reason::kObstacle
                                                                               : Reason::kZone;
  return max(proximities.empty() ? Reason::kZone : proximities[proximities.size - 1].reason, of_ground);
}

}  // namespace strew::rules
