#include <stdexcept>

#include "src/modules/assimp/formats.hpp"
#include "src/modules/assimp/truncation.hpp"

namespace strew::assimp {
namespace {

MeshData read(const std::string& path, std::string_view extension, std::string bytes) {
  if (bytes.empty()) throw std::runtime_error("is empty");
  MeshData data{.mesh = {}, .parts = {}, .files = {path}};
  const bool is_gltf = extension == ".gltf" || extension == ".glb" || bytes.starts_with("glTF");
  data.y_up = is_gltf;
  if (extension == ".obj") {
    read_obj(std::move(bytes), data);
  } else if (!is_gltf || !read_gltf(bytes, data)) {
    const std::string_view whole = check_not_truncated(extension, bytes);
    read_isolated(whole.size(), data, [&] { read_through_assimp(extension, whole, data); });
  }
  if (data.mesh.faces.empty()) throw std::runtime_error("has no faces");
  return data;
}

}  // namespace
}  // namespace strew::assimp

strew::assimp::Read strew_assimp_reader() { return strew::assimp::read; }
