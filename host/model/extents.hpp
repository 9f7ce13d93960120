// How far a layer's objects can reach, and where they can be, whatever the seed.
#pragma once

#include "host/model/scene.hpp"

namespace strew::model {

/// The distance from a pivot to the furthest part of its footprint, at any scale and tilt that the layer allows.
double widest_reach(const Scene& scene, const Layer& layer);

/// The furthest that a child's pivot is from its parent's. 0 if the layer has no parents.
double furthest_from_parent(const Scene& scene, const Layer& layer);

/// By layer, a rectangle that holds every pivot.
std::vector<Bounds> pivot_bounds(const Scene& scene);

}  // namespace strew::model
