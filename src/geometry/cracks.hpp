// Floors that come within a centimetre of each other, in plan and in height, are one floor.
#pragma once

#include "host/model/scene.hpp"

namespace strew::scene {

/// Sets `is_stepped` on each level plane that meets an earlier one at another height.
void mark_stepped_planes(model::Scene& scene);

/// Closes the cracks in meshes, and those between a plane or a mesh and another surface. A mesh gets faces over them.
/// Returns, by surface, the strips in plan that its extent must gain. Meshes must have their edges found.
std::vector<std::vector<model::Polygon>> bridge_cracks(model::Scene& scene);

}  // namespace strew::scene
