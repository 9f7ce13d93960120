// Which parts of a mesh are solid, so that no floor lies inside them.
#pragma once

#include "src/geometry/mesh_sides.hpp"

namespace strew::scene {

/// Flags the faces of each solid and says which way they point, and adds caps over its holes. docs/meshes.md has the
/// rules.
void find_solids(model::Mesh& mesh, const MeshSides& edges, double metres_per_unit);

}  // namespace strew::scene
