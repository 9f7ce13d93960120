#pragma once

#include <nlohmann/json_fwd.hpp>

#include "src/write/preview/terrain.hpp"

namespace strew::viewer {

/// What page/ground.js draws: `zones`, `obstacles`, and `panels` with their walls and a picture of their relief.
nlohmann::json describe_ground(const model::Scene& scene, const std::vector<preview::Level>& levels,
                               const model::Bounds& bounds);

/// Bounds as the list of left, bottom, right and top.
nlohmann::json describe(const model::Bounds& bounds);

}  // namespace strew::viewer
