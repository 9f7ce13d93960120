#pragma once

#include "host/model/scene.hpp"

namespace strew {

namespace compile {
class ScenePlan;
}

/// A piece of open floor from which some of a layer's objects cannot walk to its target.
struct CutOff {
  model::Bounds bounds;
  double z = 0;
  model::Capsule edge{};  // If it has a length, the floor is only on its left.
};

/// For all layers that have a `reach`, within the bounds of each. A `plan` of the scene spares making its maps again.
std::vector<CutOff> cut_off_ground(const model::Scene& scene, std::uint64_t seed,
                                   const compile::ScenePlan* plan = nullptr);

}  // namespace strew
