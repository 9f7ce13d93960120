// The meshes, materials and textures of a Godot scene, as its resources.
#pragma once

#include <map>

#include "src/write/export/looks/shape.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

class GodotMeshes {
 public:
  GodotMeshes(const Source& source, TextFile& file) : source_(&source), file_(&file) {}

  /// Writes the shape's textures, and prints them as external resources, which must come before all others.
  void print_textures(const Shape& shape);

  /// Prints the ArrayMesh `mesh_NAME` and its materials.
  void print_mesh(const std::string& name, const Shape& shape);

 private:
  void print_material(const std::string& id, const Submesh& submesh, const Material& material);

  /// Returns false if there is no such texture.
  bool print_texture(std::string_view property, const std::optional<Texture>& texture);

  const Source* source_;
  TextFile* file_;
  std::map<const TextureFile*, std::size_t> textures_;
};

}  // namespace strew::exports
