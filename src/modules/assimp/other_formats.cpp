// STL, PLY, FBX, COLLADA and whatever else Assimp reads.
#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <charconv>
#include <filesystem>

#include "src/modules/assimp/formats.hpp"
#include "src/modules/assimp/imported_looks.hpp"
#include "src/modules/assimp/mesh_builder.hpp"

namespace strew::assimp {
namespace {

/// Serves the main file from memory, and notes the others, or takes them from the request if there is one. Only plain
/// files exist: a pipe or a device may never end.
class Files final : public Assimp::IOSystem {
 public:
  Files(std::string_view bytes, MeshData& data, const LookRequest* request)
      : bytes_(bytes), data_(&data), request_(request) {}

  bool Exists(const char* path) const override {
    if (request_ != nullptr) return path == data_->files.front() || fetched(path) != nullptr;
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  }

  Assimp::IOStream* Open(const char* path, const char* mode) override {
    if (path == data_->files.front()) return stream_of(bytes_);
    if (!Exists(path)) return nullptr;
    if (request_ != nullptr) return stream_of(*fetched(path));
    if (std::ranges::count(data_->files, path) == 0) {
      data_->files.emplace_back(path);
      data_->named.push_back({relative_name(path), path});
    }
    return disk_.Open(path, mode);
  }

  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  char getOsSeparator() const override { return '/'; }

 private:
  static Assimp::IOStream* stream_of(std::string_view bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }

  std::string relative_name(const std::filesystem::path& path) const {
    return path.lexically_proximate(std::filesystem::path(data_->files.front()).parent_path()).string();
  }

  /// Null if the request has no such file.
  const std::string* fetched(const char* path) const {
    try {
      if (!fetched_.contains(path)) fetched_[path] = request_->fetch(relative_name(path));
      return &fetched_[path];
    } catch (const std::runtime_error&) {
      return nullptr;
    }
  }

  std::string_view bytes_;
  MeshData* data_;
  const LookRequest* request_;
  mutable std::map<std::string, std::string> fetched_;
  Assimp::DefaultIOSystem disk_;
};

/// The number that was written, such as 0.01, where Assimp has kept only the nearest float.
double as_written(double number) {
  std::array<char, 32> digits{};
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), static_cast<float>(number)).ptr, number);
  return number;
}

/// A file's stated axes and unit. `axes` turns the mesh to y up.
struct Frame {
  double metres_per_unit = 0;
  Matrix axes;
};

/// Assimp has put a COLLADA file's axes and unit in the root's matrix.
Frame collada_frame(const aiScene& scene) {
  const auto root = static_cast<Matrix>(scene.mRootNode->mTransformation);
  const double unit = length(transformed(root, {1, 0, 0}));
  Frame frame{as_written(unit), {}};
  for (unsigned i = 0; i < 9; ++i) frame.axes[i / 3][i % 3] = std::round(root[i / 3][i % 3] / unit);
  return frame;
}

/// Assimp's versions differ in what they put in the root's matrix, so an FBX file's own settings are used.
Frame fbx_frame(const aiScene& scene) {
  const auto setting = [&](const std::string& key, double usual) {
    std::int32_t whole = 0;
    float single = 0;
    if (scene.mMetaData == nullptr || scene.mMetaData->Get(key, usual)) return usual;
    if (scene.mMetaData->Get(key, whole)) return static_cast<double>(whole);
    return scene.mMetaData->Get(key, single) ? static_cast<double>(single) : usual;
  };
  Frame frame{as_written(setting("UnitScaleFactor", 1)) / 100, {}};
  for (unsigned row = 0; const std::string key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    for (unsigned column = 0; column < 3; ++column)
      frame.axes[row][column] = setting(key, row) == column ? std::copysign(1.0, setting(key + "Sign", 1)) : 0;
    ++row;
  }
  return frame;
}

class ImportedScene {
 public:
  ImportedScene(const aiScene& scene, const Matrix& root, bool with_skins, MeshData& data)
      : scene_(&scene), mesh_(&data.mesh), builder_(data), with_skins_(with_skins) {
    find_nodes(*scene.mRootNode, root, 0);
  }

  void read(std::string_view extension, LookBuilder* looks) {
    std::optional<ImportedLooks> materials;
    if (looks != nullptr) materials.emplace(*scene_, extension, *looks);
    for (const auto& [node, matrix] : nodes_) {
      for (const unsigned index : std::span(node->mMeshes, node->mNumMeshes)) {
        const aiMesh& mesh = *scene_->mMeshes[index];
        const std::size_t first_face = mesh_->faces.size();
        add(mesh, *node, matrix);
        if (!materials) continue;
        const Style style = materials->style_of(mesh);
        looks->add(style, vertices_of(mesh, style, matrix), std::span(mesh_->faces).subspan(first_face),
                   mesh_->vertices.size() - mesh.mNumVertices);
      }
    }
  }

 private:
  void find_nodes(const aiNode& node, const Matrix& matrix, std::size_t depth) {
    check_node_depth(depth);
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
      if (index >= scene_->mNumMeshes) throw std::runtime_error("is truncated or damaged: a node's mesh is not there");
      check_limit(triangles_ += scene_->mMeshes[index]->mNumFaces, kMaxTriangles, "triangles");
      check_limit(vertices_ += scene_->mMeshes[index]->mNumVertices, kMaxVertices, "vertices");
    }
    nodes_.emplace_back(&node, matrix);
    by_name_.emplace(node.mName.C_Str(), matrix);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      find_nodes(*child, matrix * static_cast<Matrix>(child->mTransformation), depth + 1);
  }

  static model::Point3 vertex_of(const aiMesh& mesh, std::size_t i) {
    const auto vertex = static_cast<aiVector3t<double>>(mesh.mVertices[i]);
    return {vertex.x, vertex.y, vertex.z};
  }

  std::vector<Blend> blends_of(const aiMesh& mesh, model::Point3 offset) const {
    std::vector<Blend> blends(mesh.mNumBones > 0 ? mesh.mNumVertices : 0);
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
      const auto node = by_name_.find(bone->mName.C_Str());
      if (node == by_name_.end()) return {};
      const Matrix joint = node->second * static_cast<Matrix>(bone->mOffsetMatrix);
      for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
        if (weight.mVertexId < blends.size())
          blends[weight.mVertexId].add(joint, static_cast<double>(weight.mWeight),
                                       vertex_of(mesh, weight.mVertexId) + offset);
      }
    }
    return blends;
  }

  /// Where the points at an offset from the vertices go.
  std::vector<model::Point3> placed(const aiMesh& mesh, const Matrix& matrix, model::Point3 offset) const {
    const std::vector<Blend> blends = with_skins_ ? blends_of(mesh, offset) : std::vector<Blend>();
    std::vector<model::Point3> points(mesh.mNumVertices);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const model::Point3 rigid = transformed(matrix, vertex_of(mesh, i) + offset);
      points[i] = blends.empty() ? rigid : blends[i].result(rigid);
    }
    return points;
  }

  std::vector<Vertex> vertices_of(const aiMesh& mesh, const Style& style, const Matrix& matrix) const {
    const auto [at, x, y, z] = std::array{placed(mesh, matrix, {}), placed(mesh, matrix, {1, 0, 0}),
                                          placed(mesh, matrix, {0, 1, 0}), placed(mesh, matrix, {0, 0, 1})};
    std::vector<Vertex> vertices(at.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      vertices[i] = vertex_in(mesh, style, i);
      vertices[i].position = at[i];
      turn_directions(vertices[i], x[i] - at[i], y[i] - at[i], z[i] - at[i]);
    }
    return vertices;
  }

  void add(const aiMesh& mesh, const aiNode& node, const Matrix& matrix) {
    const bool has_material = mesh.mMaterialIndex < scene_->mNumMaterials;
    builder_.begin_piece(
        {node.mName.C_Str(), has_material ? scene_->mMaterials[mesh.mMaterialIndex]->GetName().C_Str() : ""},
        matrix.Determinant() < 0);
    for (const model::Point3 vertex : placed(mesh, matrix, {})) builder_.add_float_vertex(vertex, matrix);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces))
      builder_.add_face({face.mIndices, face.mNumIndices});
  }

  const aiScene* scene_;
  const model::Mesh* mesh_;
  MeshBuilder builder_;
  bool with_skins_;
  std::vector<std::pair<const aiNode*, Matrix>> nodes_;
  std::map<std::string, Matrix> by_name_;
  double triangles_ = 0;
  double vertices_ = 0;
};

/// The matrix that the root is to have. Notes the file's unit and up axis.
Matrix root_matrix(const aiScene& scene, std::string_view extension, MeshData& data) {
  const bool is_fbx = extension == ".fbx";
  if (!is_fbx && extension != ".dae" && extension != ".zae")
    return static_cast<Matrix>(scene.mRootNode->mTransformation);
  const Frame frame = is_fbx ? fbx_frame(scene) : collada_frame(scene);
  if (!(frame.metres_per_unit > 0) || std::abs(frame.axes.Determinant()) != 1)
    throw std::runtime_error("states a unit or axes that make no sense");
  data.metres_per_unit = frame.metres_per_unit;
  data.y_up = frame.axes != Matrix(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1);
  return data.y_up ? frame.axes : Matrix();
}

}  // namespace

void read_through_assimp(std::string_view extension, std::string_view bytes, MeshData& data, LookBuilder* looks) {
  // Never destroyed: the child process ends once the file is read, and Assimp frees some scenes wrongly.
  static auto* const importer = new Assimp::Importer;
  importer->SetIOHandler(new Files(bytes, data, looks != nullptr ? &looks->request() : nullptr));
  importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  // Assimp's own validation refuses a file for flaws in its textures, materials and animations.
  const aiScene* scene = importer->ReadFile(std::string(data.files.front()), 0);
  if (scene == nullptr || scene->mRootNode == nullptr)
    throw std::runtime_error(std::string("is truncated, or is no mesh that Assimp reads: ") +
                             importer->GetErrorString());
  // Blender leaves a rig's own matrix out of a COLLADA skin, so there the nodes are right and the joints are not.
  const bool with_skins = bytes.substr(0, 4096).find("<authoring_tool>Blender") == std::string_view::npos;
  ImportedScene(*scene, root_matrix(*scene, extension, data), with_skins, data).read(extension, looks);
  if (looks == nullptr) note_imported_looks(*scene, extension, data);
}

}  // namespace strew::assimp
