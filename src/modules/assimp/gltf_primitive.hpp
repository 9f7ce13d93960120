#pragma once

#include "src/modules/assimp/gltf_file.hpp"

namespace strew::assimp {

/// One of a glTF mesh's primitives, decoded.
struct Primitive {
  /// Four joints for each vertex, and their weights.
  struct Influences {
    std::vector<double> joints;
    std::vector<double> weights;
  };

  std::vector<double> positions;  // Three for each vertex.
  std::vector<Influences> influences;
  std::vector<std::uint32_t> corners;  // Three for each triangle.

  // Only with its looks. Each is empty, or has an element for each vertex.
  std::vector<double> normals{};
  std::vector<double> tangents{};
  std::vector<double> colours{};  // Three or four for each vertex.
  std::vector<std::vector<double>> uv_sets{};
};

/// False for points and lines.
bool has_triangles(const Json& primitive);

Primitive decode_primitive(GltfFile& file, const Json& primitive, bool with_looks);

}  // namespace strew::assimp
