// What the module for mesh files offers.
#pragma once

#include "host/model/ground.hpp"
#include "src/files/modules.hpp"
#include "src/modules/assimp/looks.hpp"

namespace strew::assimp {

/// Triangles in the file's own axes and units, with its node transforms applied.
struct MeshData {
  model::Mesh mesh;
  std::vector<model::Part> parts;
  std::vector<std::string> files;         // Every file that was read.
  double coarseness = 0;                  // The step of the floats that its vertices went through.
  bool y_up = false;                      // As the file states. A mesh with other axes has been turned to y up.
  double metres_per_unit = 0;             // 0 if the file does not say.
  bool has_looks = false;                 // The file has normals, colours, texture coordinates or materials.
  std::vector<model::NamedFile> named{};  // The files that those need, beside the first.
  Looks looks{};                          // Only on their way from a child process.
};

/// Both throw std::runtime_error with the cause alone.
struct Reader {
  /// `bytes` are the file's, and `extension` is in lower case.
  MeshData (*read)(const std::string& path, std::string_view extension, std::string bytes);

  /// Reads the same triangles, with their looks. It opens no file.
  Looks (*read_looks)(LookRequest request);
};

}  // namespace strew::assimp

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const strew::assimp::Reader* strew_assimp_reader();

namespace strew::assimp {

/// Loads the module if need be. Throws std::runtime_error if it cannot.
inline const Reader& reader() {
  static const Reader* const loaded = reinterpret_cast<decltype(&strew_assimp_reader)>(files::load_reader("assimp"))();
  return *loaded;
}

}  // namespace strew::assimp
