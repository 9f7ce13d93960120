#pragma once

#include "src/modules/assimp/reader.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

struct MeshFile {
  model::Mesh mesh;  // With z up, in the scene's units.
  std::vector<model::Part> parts;
  std::string path;  // As from the scene file's folder.
  bool y_up = false;
  double unit_scale = 1;
  model::MeshSource source;
};

/// Reads the `mesh` of a map, and applies its `up`, `unit_scale`, `yaw` and `offset`. Every vertex is in some face.
/// Where `mesh` is a pattern, `match` is one of its files.
MeshFile read_mesh(const Value& map, const Reading& reading, const std::filesystem::path& match = {});

/// All that lies under or over the mesh, and its heights.
void cast_shadow(const model::Mesh& mesh, const PolygonTools& tools, model::Obstacle& obstacle);

}  // namespace strew::scene
