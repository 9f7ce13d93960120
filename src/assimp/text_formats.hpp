// What Assimp would let pass, or lose, in the formats that people cut short and fill with map coordinates.
#pragma once

#include <string>

#include "host/geometry.hpp"

namespace strew::assimp {

/// Throws std::runtime_error if an OBJ, STL, PLY or OFF file shows that its end is missing. `extension` is in lower
/// case.
void check_not_truncated(std::string_view extension, std::string_view bytes);

/// Assimp reads floats, which step by half a metre at a northing. Moves an OBJ file that lies far out to the origin,
/// and returns what has to be added again.
model::Point3 move_to_origin(std::string& obj);

}  // namespace strew::assimp
