// Bounds over a layer's objects and floors, for the hints and the broad phase. No placement depends on them.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// Before any look at the ground: the leans are the most that the layer allows.
rules::Extremes extremes_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled);

/// For a layer that is `stacked`. `same_within` is infinite if no two of its objects can be on different levels.
rules::Levels levels_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled);

}  // namespace strew::compile
