// Where a walker can pass from one node to another.
#pragma once

#include "src/write/crowd/walk_mesh.hpp"

namespace strew::crowd {

/// Cuts the nodes' outlines into portals and walls: node by node, and anticlockwise about each.
std::vector<Border> borders_of(const model::Scene& scene, const std::vector<Patch>& patches,
                               const std::vector<Node>& nodes, Gait gait);

}  // namespace strew::crowd
