#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew {

/// Places the layers that stand in the way of later ones.
Probe probe_scene(const model::Scene& scene, model::Point point, double radius, const Options& options);

}  // namespace strew
