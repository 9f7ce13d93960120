// Estimates of a layer's legal ground and number of objects, for sizing indexes and giving advice. No placement depends
// on them, but for `share_of_hits`.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/backend/device_store.hpp"

namespace strew::compile {

/// The share of draws that find a floor and pass the mask, for a basis that asks for `count` in each zone.
double share_of_hits(const rules::Layer& layer, std::uint64_t count);

/// Roughly the area that the sites or the parents of a layer spread over. `squared_radii` is the plan's.
double drawn_area(const rules::Layer& layer, double squared_radii, double zone_area);

/// The ground that one object of an asset denies to the others: its own, and half of the spacing all round.
double claimed_area(const model::Layer& layer, const rules::PairConstraint& pair_constraint, const model::Asset& asset);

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
