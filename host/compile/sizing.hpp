// Estimates of a layer's legal ground and number of objects, for sizing indexes and giving advice. No placement depends
// on them, but for `mean_claim`.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/backend/device_store.hpp"

namespace strew::compile {

/// Roughly the area that the sites or the parents of a layer spread over. `squared_radii` is the plan's.
double drawn_area(const rules::Layer& layer, double squared_radii, double zone_area);

/// The ground that one object of an asset denies to the others: its own, and half of the spacing all round.
double claimed_area(const model::Layer& layer, const rules::PairConstraint& pair_constraint, const model::Asset& asset);

/// The mean of `claimed_area` over the layer's assets, by their weights.
double mean_claim(const model::Scene& scene, const model::Layer& layer, const rules::PairConstraint& pair_constraint);

/// How many objects the layer will have on so much legal ground.
double expected_objects(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled,
                        double legal_area);

/// Sets the hash's levels, the usual lean and the expected numbers.
void size_indexes(const model::Scene& scene, const model::Layer& layer, double zone_area, rules::Layer& compiled,
                  DeviceStore* store = nullptr);

/// Tightens the layer's bounds, once the cell classes have shown that no legal draw leans more than `max_lean`.
void narrow_leans(float max_lean, rules::Layer& layer);

/// The upright outer radius of the layer's largest footprint, leaving out the few that dwarf the rest.
float usual_outer_radius(const rules::Layer& layer);

}  // namespace strew::compile
