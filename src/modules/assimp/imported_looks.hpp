// The materials and vertex attributes of a scene that Assimp has read.
#pragma once

#include <assimp/scene.h>

#include "src/modules/assimp/classic_material.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

/// Notes whether the scene has more than triangles, and which images it names. `extension` is the file's.
void note_imported_looks(const aiScene& scene, std::string_view extension, MeshData& data);

class ImportedLooks {
 public:
  ImportedLooks(const aiScene& scene, std::string_view extension, LookBuilder& looks);

  /// Adds the mesh's material to the looks, if it is not there yet.
  Style style_of(const aiMesh& mesh);

 private:
  LookBuilder* looks_;
  std::map<unsigned, ClassicMaterial> materials_;
  std::map<unsigned, std::int32_t> indices_;
};

/// A vertex's attributes but for its position.
Vertex vertex_in(const aiMesh& mesh, const Style& style, std::size_t index);

}  // namespace strew::assimp
