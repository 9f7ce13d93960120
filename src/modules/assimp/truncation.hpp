// Assimp reads some formats that have been cut short as if they were whole.
#pragma once

#include <string_view>

namespace strew::assimp {

/// Throws std::runtime_error if an STL, PLY or OFF file shows that its end is missing. Returns the bytes, less any that
/// follow the faces of a binary STL file. `extension` is in lower case.
std::string_view check_not_truncated(std::string_view extension, std::string_view bytes);

}  // namespace strew::assimp
