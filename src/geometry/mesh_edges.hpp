// How a mesh's faces hang together.
#pragma once

#include "host/model/scene.hpp"

namespace strew::scene {

/// Makes equal vertices one, and drops unused ones and faces that name one twice.
void weld(model::Mesh& mesh);

/// Finds the ledges, rims and solids of a surface's welded mesh. The scene has its units and `level_gap`.
void find_edges(model::Surface& surface, const model::Scene& scene);

/// For a mesh, not a nav mesh, that has gained faces since `find_edges`.
void find_rims_again(model::Surface& surface, const model::Scene& scene);

}  // namespace strew::scene
