// The libraries of materials that an OBJ file names.
#pragma once

#include "src/modules/assimp/classic_material.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

/// Notes the libraries that the OBJ file's text names, and their textures.
void note_material_libraries(std::string_view text, MeshData& data);

class MaterialLibraries {
 public:
  MaterialLibraries(std::string_view text, LookBuilder& looks);

  /// The style's material for a `usemtl`, and whether that has a texture for its colour.
  std::pair<std::int32_t, bool> material_named(const std::string& name);

 private:
  LookBuilder* looks_;
  std::map<std::string, ClassicMaterial> materials_;
  std::map<std::string, std::int32_t> indices_;
  std::string why_absent_;  // Empty if the file names no library.
};

}  // namespace strew::assimp
