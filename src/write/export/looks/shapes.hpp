// The shapes of a scene's assets and mesh surfaces, with the looks that the folder has kept of their files.
#pragma once

#include <filesystem>
#include <map>

#include "src/stored/stored_looks.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/export/looks/shape.hpp"

namespace strew::exports {

/// Whatever is lost of a file's looks gets a warning. A mesh that has lost them all keeps its placed triangles.
class Shapes {
 public:
  /// The one that all files of the export share.
  static Shapes& of(const Source& source);

  explicit Shapes(const Source& source);

  /// Both go by `asset_number_of`.
  const Model& model(std::size_t asset_number) const { return models_[asset_number]; }
  const Shape& of_asset(std::size_t asset_number);

  Shape of_mesh_surface(std::size_t surface, const Floats3& srgb);

  /// Null, with a warning, if the folder has none that can be read.
  const output::StoredLooks* stored();

  /// Each text is given once.
  void warn(const std::string& text);

 private:
  using Frame = std::array<model::Point3, 4>;  // As in `model::MeshSource`.

  /// The entry for a mesh, or null if there is nothing to read. `file` is the mesh's name in the scene.
  const output::LookIndex::Mesh* entry_for(const std::string& file, bool is_asset, std::size_t index);

  /// `name` and `srgb` are for the faces that have no material.
  std::optional<Shape> read(const output::LookIndex::Mesh& mesh, const Frame& frame, const std::string& name,
                            const Floats3& srgb);
  assimp::LookRequest request_for(const output::LookIndex::Mesh& mesh, const Floats3& srgb);
  std::shared_ptr<const TextureFile> share(assimp::Image image);

  const model::Scene* scene_;
  std::filesystem::path folder_;
  std::filesystem::path destination_;
  std::vector<std::string>* warnings_;
  std::vector<Model> models_;
  std::map<std::size_t, Shape> assets_;
  std::map<std::string, std::shared_ptr<const TextureFile>> textures_;  // By digest.
  std::unique_ptr<output::StoredLooks> stored_;
  bool has_opened_ = false;
};

/// Writes the texture's file beside the export, and returns its path from there. Returns nothing, with a warning, for
/// an image that only glTF can hold.
std::optional<std::string> add_texture_file(const Source& source, const Texture& texture);

}  // namespace strew::exports
