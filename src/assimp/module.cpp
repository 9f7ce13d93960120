#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <filesystem>
#include <span>
#include <stdexcept>

#include "src/assimp/gltf_sizes.hpp"
#include "src/assimp/limits.hpp"
#include "src/assimp/reader.hpp"
#include "src/assimp/text_formats.hpp"

namespace strew::assimp {
namespace {

using Matrix = aiMatrix4x4t<double>;

/// Serves the main file from memory, and notes the others. Only plain files exist: a pipe or a device may never end.
class Files final : public Assimp::DefaultIOSystem {
 public:
  Files(std::string_view bytes, std::vector<std::string>& opened) : bytes_(bytes), opened_(&opened) {}

  bool Exists(const char* path) const override {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  }

  Assimp::IOStream* Open(const char* path, const char* mode) override {
    if (path == opened_->front())
      return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size());
    if (!Exists(path)) return nullptr;
    if (std::ranges::count(*opened_, path) == 0) opened_->emplace_back(path);
    return DefaultIOSystem::Open(path, mode);
  }

 private:
  std::string_view bytes_;
  std::vector<std::string>* opened_;
};

std::uint32_t part_of(const model::Part& part, std::map<model::Part, std::uint32_t>& known, MeshData& data) {
  const auto [entry, added] = known.try_emplace(part, known.size());
  if (added) data.parts.push_back(part);
  return entry->second;
}

struct Size {
  double vertices = 0;
  double triangles = 0;
};

void check_size(const aiScene& scene, const aiNode& node, std::size_t depth, Size& size) {
  check_node_depth(depth);
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    check_limit(size.triangles += scene.mMeshes[index]->mNumFaces, kMostTriangles, "triangles");
    check_limit(size.vertices += scene.mMeshes[index]->mNumVertices, kMostVertices, "vertices");
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) check_size(scene, *child, depth + 1, size);
}

void add_node(const aiScene& scene, const aiNode& node, Matrix transform, std::map<model::Part, std::uint32_t>& parts,
              MeshData& data) {
  transform *= static_cast<Matrix>(node.mTransformation);
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    const auto first = static_cast<std::uint32_t>(data.mesh.vertices.size());
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
      const aiVector3t<double> moved = transform * static_cast<aiVector3t<double>>(vertex);
      data.mesh.vertices.push_back({moved.x, moved.y, moved.z});
      data.coarseness = std::max(data.coarseness, 6e-8 * (moved - transform * aiVector3t<double>()).Length());
    }
    const std::uint32_t part =
        part_of({node.mName.C_Str(), scene.mMaterials[mesh.mMaterialIndex]->GetName().C_Str()}, parts, data);
    const bool mirrored = transform.Determinant() < 0;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      data.mesh.faces.push_back(
          {{first + face.mIndices[0], first + face.mIndices[mirrored ? 2 : 1], first + face.mIndices[mirrored ? 1 : 2]},
           part});
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    add_node(scene, *child, transform, parts, data);
}

MeshData read(const std::string& path, std::string_view extension, std::string bytes) {
  // Assimp would skip the line that a byte-order mark is on, and so shift every index.
  if (extension == ".obj" && bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  check_not_truncated(extension, bytes);
  if (extension == ".gltf" || bytes.starts_with("glTF")) check_gltf_sizes(bytes);
  const model::Point3 origin = extension == ".obj" ? move_to_origin(bytes) : model::Point3{};

  MeshData data{.mesh = {}, .parts = {}, .files = {path}};
  Assimp::Importer importer;
  importer.SetIOHandler(new Files(bytes, data.files));  // The importer owns it.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(path, aiProcess_ValidateDataStructure | aiProcess_Triangulate);
  if (scene == nullptr)
    throw std::runtime_error(std::string("is truncated, damaged or no mesh that Assimp reads: ") +
                             importer.GetErrorString());
  Size size;
  check_size(*scene, *scene->mRootNode, 0, size);
  Matrix shift;
  Matrix::Translation({origin.x, origin.y, origin.z}, shift);
  std::map<model::Part, std::uint32_t> parts;
  add_node(*scene, *scene->mRootNode, shift, parts, data);
  if (data.mesh.faces.empty()) throw std::runtime_error("has no faces");
  return data;
}

}  // namespace
}  // namespace strew::assimp

strew::assimp::Read strew_assimp_reader() { return strew::assimp::read; }
