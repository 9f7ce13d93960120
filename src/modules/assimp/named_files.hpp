// Finds the materials and textures that a mesh file names, which are often not quite where it says.
#pragma once

#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

std::string percent_decoded(std::string_view uri);

/// Adds the file to those that `data` names, and returns its path. That is empty if no plain file was found.
std::string note_named_file(const std::string& name, bool is_image, MeshData& data);

}  // namespace strew::assimp
