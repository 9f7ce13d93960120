// Bounds over a layer's objects and floors, for the cell classes and the broad phase. No placement depends on them.
#pragma once

#include "host/model/scene.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// The bounds before any ground is read: the leans are the most that the layer allows.
rules::Extremes extremes_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled);

/// How the broad phase tells the levels of a `stacked` layer apart. `same_within` is infinite if no two of its objects
/// can be on different levels.
rules::Levels levels_of(const model::Scene& scene, const model::Layer& layer, const rules::Layer& compiled);

}  // namespace strew::compile
