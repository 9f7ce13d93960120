// What the module for mesh files offers.
#pragma once

#include "host/model/ground.hpp"
#include "src/files/modules.hpp"

namespace strew::assimp {

/// Triangles in the file's own axes and units, with its node transforms applied.
struct MeshData {
  model::Mesh mesh;
  std::vector<model::Part> parts;
  std::vector<std::string> files;  // Every file that was read.
  double coarseness = 0;           // The step of the floats that its vertices went through.
  bool y_up = false;               // As the file states. A mesh with other axes has been turned to y up.
  double metres_per_unit = 0;      // 0 if the file does not say.
};

/// `bytes` are the file's, and `extension` is in lower case. Throws std::runtime_error with the cause alone.
using Read = MeshData (*)(const std::string& path, std::string_view extension, std::string bytes);

}  // namespace strew::assimp

/// The module's one export.
extern "C" [[gnu::visibility("default")]] strew::assimp::Read strew_assimp_reader();

namespace strew::assimp {

/// Loads the module if need be. Throws std::runtime_error if it cannot.
inline Read reader() {
  static const Read loaded = reinterpret_cast<decltype(&strew_assimp_reader)>(files::load_reader("assimp"))();
  return loaded;
}

}  // namespace strew::assimp
