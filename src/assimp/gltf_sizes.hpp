// A few lines of glTF can stand for more than any memory holds, and Assimp would start on them.
#pragma once

#include <string_view>

namespace strew::assimp {

/// Throws std::runtime_error if a glTF or GLB file claims too much. What is malformed is left for Assimp to name.
void check_gltf_sizes(std::string_view bytes);

}  // namespace strew::assimp
