// Who walks under `reach`: how wide and tall an object is on its way, and which earlier layers stand in that way.
#pragma once

#include "host/model/scene.hpp"

namespace strew::model {

/// True if the layer's objects stand exactly at points that the scene gives.
bool stands_at_given_points(const Layer& layer);

/// True if the objects of an earlier layer are fixed scenery to a layer that has `reach`. Other walkers are not, nor is
/// its target, nor the tables that it sits at.
bool blocks_the_way(const Scene& scene, const Layer& walkers, std::size_t earlier);

/// True if the layer has a `reach`, and the earlier one is its target or is in its way.
bool walks_by(const Scene& scene, const Layer& layer, std::size_t earlier);

/// The earlier layers that a layer `walks_by`. They matter however far off their objects are.
std::vector<std::size_t> layers_on_the_way(const Scene& scene, std::size_t index);

/// The width of the narrowest straight gap that the footprint can pass through.
double narrowest_width(const Plan& plan);

/// The free height that an asset of the layer needs on its way, at the layer's largest scale. Null: a bare point.
double walking_height(const Scene& scene, const Layer& layer, const Asset* asset);

}  // namespace strew::model
