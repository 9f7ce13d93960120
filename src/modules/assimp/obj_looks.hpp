// The normals, texture coordinates, colours and materials of an OBJ file.
#pragma once

#include "src/modules/assimp/mtl.hpp"

namespace strew::assimp {

/// True for a line `v x y z r g b`.
bool has_vertex_colour(std::string_view line);

class ObjLooks {
 public:
  /// Indices from 0, which are out of range where the file gives none.
  struct Corner {
    std::uint32_t uv = 0;
    std::uint32_t normal = 0;
  };

  explicit ObjLooks(LookBuilder& looks) : looks_(&looks) {}

  /// Takes each line that starts with `v`, in order.
  void add_line(std::string_view line);

  void read_libraries(std::string_view text) { libraries_ = MaterialLibraries(text, *looks_); }

  void add_face(std::span<const model::Point3> positions, std::span<const std::uint32_t> vertices,
                std::span<const Corner> corners, const std::string& material);

 private:
  LookBuilder* looks_;
  MaterialLibraries libraries_{"", *looks_};
  std::vector<std::array<float, 2>> uvs_;
  std::vector<std::array<float, 3>> normals_;
  std::vector<std::array<float, 3>> colours_;  // By vertex. Negative: none.
  float brightest_ = 0;
};

}  // namespace strew::assimp
