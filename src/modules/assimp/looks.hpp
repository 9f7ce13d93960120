// How a mesh looks: all that its file holds beside the triangles. Only the exports ask for it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "host/model/point3.hpp"

namespace strew::assimp {

constexpr std::size_t kMaxUvSets = 2;

/// As in glTF: v runs down the image, colours are linear, and a tangent's fourth part is the sign of its frame.
struct Vertex {
  model::Point3 position;
  std::array<float, 3> normal{};
  std::array<float, 4> tangent{};
  std::array<std::array<float, 2>, kMaxUvSets> uv{};
  std::array<float, 4> colour{1, 1, 1, 1};
};

/// A submesh's material, and which attributes its vertices have.
struct Style {
  std::int32_t material = -1;  // -1: the file gives none.
  bool has_normals = false;
  bool has_tangents = false;
  bool has_colours = false;
  std::uint8_t uv_sets = 0;

  auto operator<=>(const Style&) const = default;
};

struct Submesh {
  Style style;
  std::vector<Vertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;  // Anticlockwise from the front.
};

struct Image {
  std::string name;
  std::string type;  // Its subtype of MIME: png, jpeg, webp or ktx2.
  std::string bytes;
};

/// In the file's own axes and units, as MeshData is.
struct Looks {
  std::vector<Submesh> submeshes;
  /// glTF's JSON. In place of an `index`, each texture has its `sampler` itself, and an index into `images` as `image`.
  std::vector<std::string> materials;
  std::vector<Image> images;
  std::vector<std::string> warnings;
};

struct LookRequest {
  std::string name;  // The mesh file's, with no folder.
  std::string bytes;
  /// The bytes of a file that the mesh file names. Throws std::runtime_error with the cause, such as "is missing".
  std::function<std::string(const std::string&)> fetch;
  std::uint64_t named_bytes = 0;    // Of all those files together.
  std::array<float, 3> stand_in{};  // The colour of a material that has lost its texture.
};

template <std::size_t kSize>
model::Point3 direction_of(const std::array<float, kSize>& parts) {
  return {parts[0], parts[1], parts[2]};
}

/// Sets the first three parts to a unit vector, or to 0 if `way` has no direction.
template <std::size_t kSize>
void set_direction(std::array<float, kSize>& parts, model::Point3 way) {
  const double size = length(way);
  way = std::isnormal(size) ? way * (1 / size) : model::Point3{};
  parts[0] = static_cast<float>(way.x) + 0;
  parts[1] = static_cast<float>(way.y) + 0;
  parts[2] = static_cast<float>(way.z) + 0;
}

/// Turns a vertex's normal and tangent by the linear map that takes the three axes to `x`, `y` and `z`.
inline void turn_directions(Vertex& vertex, model::Point3 x, model::Point3 y, model::Point3 z) {
  const bool mirrors = dot(x, cross(y, z)) < 0;
  const model::Point3 normal = direction_of(vertex.normal) * (mirrors ? -1 : 1);
  const model::Point3 tangent = direction_of(vertex.tangent);
  set_direction(vertex.normal, cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z);
  set_direction(vertex.tangent, x * tangent.x + y * tangent.y + z * tangent.z);
  vertex.tangent[3] = (vertex.tangent[3] < 0) != mirrors ? -1 : 1;
}

/// Calls `visit` on each texture of a material's JSON, those of its extensions too.
template <typename Json, typename Visit>
void for_each_texture(Json& object, const Visit& visit) {
  for (auto member = object.begin(); member != object.end(); ++member) {
    if (member->is_object()) member.key().ends_with("Texture") ? visit(*member) : for_each_texture(*member, visit);
  }
}

}  // namespace strew::assimp
