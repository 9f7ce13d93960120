// Estimates of a layer's ground and crowd, for sizing indexes and giving advice. No placement depends on them,
// but for `share_of_hits`.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// Of the draws of a basis that asks for `count` in each zone, the share that finds a floor and passes the mask.
double share_of_hits(const rules::Layer& layer, std::uint64_t count);

/// Roughly what the sites or the parents of a layer spread over.
double drawn_area(const rules::Layer& layer, double zone_area);

/// The ground that one object of an asset denies to the others: its own, and half of the spacing all round.
double claimed_area(const model::Layer& layer, const rules::PairConstraint& pair_constraint, const model::Asset& asset);

/// How many objects the layer will have on so much legal ground.
double expected_objects(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled,
                        double legal_area);

/// Sets the hash's levels, the usual lean and the expected numbers.
void size_indexes(const model::Scene& scene, const model::Layer& layer, double zone_area, rules::Layer& compiled);

/// Once the hints have shown that no legal draw leans more than this.
void narrow_leans(float max_lean, rules::Layer& layer);

/// The upright outer radius of the layer's largest footprint, leaving out the few that dwarf the rest.
float usual_outer_radius(const rules::Layer& layer);

}  // namespace strew::compile
