// A mesh as the 3D formats draw it, with its materials.
#pragma once

#include <memory>
#include <optional>

#include "src/modules/assimp/looks.hpp"
#include "src/write/export/models.hpp"

namespace strew::exports {

using assimp::Submesh;
using assimp::Vertex;
using Floats2 = std::array<float, 2>;

struct TextureFile {
  std::string name;  // A plain file name that stands for the bytes.
  std::string type;  // As `assimp::Image::type`.
  std::string bytes;
};

/// Which texture coordinates a texture reads, and their KHR_texture_transform.
struct UvMapping {
  std::size_t set = 0;
  std::array<double, 2> offset{0, 0};
  double rotation = 0;
  std::array<double, 2> scale{1, 1};

  bool operator==(const UvMapping&) const = default;

  /// With v running down the image.
  Floats2 of(const Vertex& vertex) const;
};

struct Texture {
  static constexpr int kRepeat = 10497;  // glTF's codes.
  static constexpr int kClamp = 33071;

  std::shared_ptr<const TextureFile> file;
  UvMapping mapping;
  std::array<int, 2> wrap{kRepeat, kRepeat};
  bool is_nearest = false;
  float strength = 1;  // Of a normal map or of occlusion.
};

enum class AlphaMode : std::uint8_t { kOpaque, kMask, kBlend };

/// glTF's material: whole for glTF, and its core for the other formats.
struct Material {
  std::string json;                                       // As in `assimp::Looks`.
  std::vector<std::shared_ptr<const TextureFile>> files;  // What its `image` counts.

  std::string name;
  std::array<float, 4> colour{1, 1, 1, 1};  // Linear, as `emission` is.
  Floats3 emission{};
  float metallic = 1;
  float roughness = 1;
  AlphaMode alpha = AlphaMode::kOpaque;
  float cutoff = 0.5F;
  bool is_double_sided = false;
  bool is_unlit = false;
  std::optional<Texture> colour_map;
  std::optional<Texture> metallic_roughness_map;  // In its blue and its green.
  std::optional<Texture> normal_map;
  std::optional<Texture> occlusion_map;
  std::optional<Texture> emission_map;
  std::optional<Floats3> srgb;  // The colour of a plain material, as the preview has it.
};

/// Throws std::runtime_error if the JSON is no sound material.
Material material_from(std::string json, std::vector<std::shared_ptr<const TextureFile>> files);

/// For a mesh whose file gives none. `srgb` runs from 0 to 1.
Material plain_material(const std::string& name, const Floats3& srgb);

/// With z up, in the scene's units. Every submesh has a triangle and a material.
struct Shape {
  std::vector<Submesh> submeshes;
  std::vector<Material> materials;

  const Material& material_of(const Submesh& submesh) const {
    return materials[static_cast<std::size_t>(submesh.style.material)];
  }
};

/// Flat triangles of one colour.
Shape plain_shape(const std::string& name, const std::vector<model::Point3>& vertices, std::vector<Triangle> triangles,
                  const Floats3& srgb);

}  // namespace strew::exports
