// Objects `on_faces` of a mesh.
#pragma once

#include "host/verify/poses.hpp"

namespace strew::verify {

/// The faces that the object clings to, as floors for the fields that read terrain. A slope is from 0 to 90 degrees.
std::vector<Hit> faces_as_floors(const World& world, const Placed& object);

/// Gives another tool's row the clearance and surface of the face that suits it best, and its tilt if it has none.
void complete_on_faces(const World& world, const Placed& object, Row& row);

/// Checks the object's face, its pose there, and that the surfaces do not cut it.
Fault faces_fault(const World& world, const Placed& object);

}  // namespace strew::verify
