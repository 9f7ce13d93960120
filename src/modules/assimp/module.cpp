#include <filesystem>
#include <stdexcept>

#include "src/files/words.hpp"
#include "src/modules/assimp/formats.hpp"
#include "src/modules/assimp/truncation.hpp"

namespace strew::assimp {
namespace {

void read_any(std::string_view extension, std::string bytes, MeshData& data, LookBuilder* looks) {
  if (bytes.empty()) throw std::runtime_error("is empty");
  const bool is_gltf = extension == ".gltf" || extension == ".glb" || bytes.starts_with("glTF");
  data.y_up = is_gltf;
  if (extension == ".obj") {
    read_obj(std::move(bytes), data, looks);
  } else if (!is_gltf || !read_gltf(bytes, data, looks)) {
    const std::string_view whole = check_not_truncated(extension, bytes);
    const auto read = [&] { read_through_assimp(extension, whole, data, looks); };
    looks != nullptr ? read() : read_isolated(whole.size(), data, read);
  }
  if (data.mesh.faces.empty()) throw std::runtime_error("has no faces");
}

MeshData read(const std::string& path, std::string_view extension, std::string bytes) {
  MeshData data{.mesh = {}, .parts = {}, .files = {path}};
  read_any(extension, std::move(bytes), data, nullptr);
  return data;
}

/// All of it is done in a child process, since the decoders of images are not proof against every file either.
Looks read_looks(LookRequest request) {
  MeshData data{.mesh = {}, .parts = {}, .files = {"/" + request.name}};
  read_isolated(request.bytes.size() + request.named_bytes, data, [&] {
    Looks looks;
    LookBuilder builder(request, looks);
    read_any(files::lower_case(std::filesystem::path(request.name).extension().string()), std::move(request.bytes),
             data, &builder);
    builder.finish();
    data = {.looks = std::move(looks)};
  });
  return std::move(data.looks);
}

}  // namespace
}  // namespace strew::assimp

const strew::assimp::Reader* strew_assimp_reader() {
  static constexpr strew::assimp::Reader kReader{strew::assimp::read, strew::assimp::read_looks};
  return &kReader;
}
