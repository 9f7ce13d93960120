// The materials of a glTF file, and its vertices' attributes.
#pragma once

#include "src/modules/assimp/gltf_primitive.hpp"
#include "src/modules/assimp/look_builder.hpp"
#include "src/modules/assimp/reader.hpp"

namespace strew::assimp {

/// Notes whether the file has more than triangles, and which images it names.
void note_gltf_looks(const Json& root, MeshData& data);

class GltfLooks {
 public:
  GltfLooks(GltfFile& file, LookBuilder& looks) : file_(&file), looks_(&looks) {}

  /// Adds the primitive's material to the looks, if it is not there yet.
  Style style_of(const Json& given, const Primitive& primitive);

 private:
  std::int32_t add_material(const Json& given);

  /// Rewrites a material's texture in the form of `Looks::materials`. It becomes null if it cannot be read.
  void rewrite_texture(Json& info);
  std::optional<std::size_t> add_image(const Json& index);

  GltfFile* file_;
  LookBuilder* looks_;
  std::map<std::size_t, std::int32_t> materials_;
};

/// A vertex's attributes but for its position. `normals` are the primitive's, after its morph targets.
Vertex vertex_in(const Primitive& primitive, std::span<const double> normals, std::size_t index);

}  // namespace strew::assimp
