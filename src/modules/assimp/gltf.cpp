// The default scene of a glTF 2.0 file, as a viewer shows it before any animation.
#include <assimp/quaternion.h>

#include <optional>

#include "src/modules/assimp/formats.hpp"
#include "src/modules/assimp/gltf_looks.hpp"
#include "src/modules/assimp/mesh_builder.hpp"

namespace strew::assimp {
namespace {

constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";

Matrix matrix_by_columns(std::span<const double> m) {
  return {m[0], m[4], m[8], m[12], m[1], m[5], m[9], m[13], m[2], m[6], m[10], m[14], 0, 0, 0, 1};
}

Matrix composed(std::span<const double> move, std::span<const double> turn, std::span<const double> scale) {
  aiQuaterniont<double> rotation(turn[3], turn[0], turn[1], turn[2]);
  Matrix moved;
  Matrix scaled;
  return Matrix::Translation({move[0], move[1], move[2]}, moved) * Matrix(rotation.Normalize().GetMatrix()) *
         Matrix::Scaling({scale[0], scale[1], scale[2]}, scaled);
}

constexpr std::array<double, 3> kNoMove{0, 0, 0};
constexpr std::array<double, 4> kNoTurn{0, 0, 0, 1};
constexpr std::array<double, 3> kNoScale{1, 1, 1};

Matrix local_matrix(const Json& node) {
  if (node.contains("matrix")) return matrix_by_columns(node["matrix"].get<std::array<double, 16>>());
  return composed(node.value("translation", kNoMove), node.value("rotation", kNoTurn), node.value("scale", kNoScale));
}

std::string name_of(const Json& item) { return member_of(item, "name").is_string() ? item["name"] : ""; }

class GltfScene {
 public:
  GltfScene(GltfFile& file, MeshData& data, LookBuilder* looks)
      : file_(&file),
        mesh_(&data.mesh),
        builder_(data),
        looks_(looks),
        parents_(member_of(file.root(), "nodes").size()),
        sizes_(parents_.size()) {
    if (looks != nullptr) materials_.emplace(file, *looks);
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      for (const Json& child : member_of(node(i), "children")) {
        node(child);
        parents_[whole(child)] = i;
      }
    }
  }

  void read() {
    const Json roots = root_nodes();
    const Size size = size_under(roots, 0);
    check_limit(size.nodes, kMaxNodes, "nodes");
    check_limit(size.vertices, kMaxVertices, "vertices");
    check_limit(size.triangles, kMaxTriangles, "triangles");
    add_nodes(roots, Matrix());
    for (std::size_t i = 0; parents_.empty() && i < member_of(file_->root(), "meshes").size(); ++i)
      add_mesh({{"mesh", i}}, Matrix());
  }

 private:
  /// The size of a tree of nodes, where a node with two parents counts twice.
  struct Size {
    double nodes = 0;
    double vertices = 0;
    double triangles = 0;
    std::size_t depth = 0;
  };

  const Json& node(const Json& index) const { return file_->item("nodes", index); }
  const Json& primitives_of(const Json& node) const { return file_->item("meshes", node.at("mesh")).at("primitives"); }
  double count_of(const Json& accessor) const {
    return static_cast<double>(whole(file_->item("accessors", accessor).at("count")));
  }

  /// A file with no scene is a library, and all that it has counts.
  Json root_nodes() const {
    const Json& root = file_->root();
    if (!member_of(root, "scenes").empty())
      return member_of(file_->item("scenes", root.value("scene", Json(0U))), "nodes");
    Json roots = Json::array();
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      if (!parents_[i]) roots.push_back(i);
    }
    return roots;
  }

  Size own_size(const Json& node) const {
    Size size{.nodes = 1, .depth = 1};
    if (!node.contains("mesh")) return size;
    const Json& instances = member_of(extension_of(node, kInstancing), "attributes");
    const double copies = instances.empty() ? 1 : count_of(instances.front());
    for (const Json& primitive : primitives_of(node)) {
      if (!has_triangles(primitive)) continue;
      const Json& positions = primitive["attributes"]["POSITION"];
      size.vertices += copies * std::max(count_of(positions), 1.0);
      size.triangles += copies * count_of(primitive.value("indices", positions)) / 3;
    }
    return size;
  }

  Size size_under(const Json& indices, std::size_t depth) {
    check_node_depth(depth);
    Size all;
    for (const Json& index : indices) {
      const Json& one = node(index);
      Size& size = sizes_[whole(index)];
      if (size.nodes == 0) {
        const Size own = own_size(one);
        const Size below = size_under(member_of(one, "children"), depth + 1);
        size = {own.nodes + below.nodes, own.vertices + below.vertices, own.triangles + below.triangles,
                below.depth + 1};
      }
      all = {all.nodes + size.nodes, all.vertices + size.vertices, all.triangles + size.triangles,
             std::max(all.depth, size.depth)};
    }
    check_node_depth(depth + all.depth);
    return all;
  }

  void add_nodes(const Json& indices, const Matrix& parent) {
    for (const Json& index : indices) {
      const Json& one = node(index);
      if (member_of(extension_of(one, "KHR_node_visibility"), "visible") == false) continue;
      const Matrix matrix = parent * local_matrix(one);
      if (one.contains("mesh")) add_instances(one, matrix);
      add_nodes(member_of(one, "children"), matrix);
    }
  }

  void add_instances(const Json& node, const Matrix& matrix) {
    const Json& attributes = member_of(extension_of(node, kInstancing), "attributes");
    if (attributes.empty()) {
      add_mesh(node, matrix);
      return;
    }
    const auto count = static_cast<std::size_t>(count_of(attributes.front()));
    const auto list_of = [&](const char* name, std::span<const double> usual) {
      const bool given = attributes.contains(name);
      std::vector<double> values =
          given ? file_->values_of(attributes[name], usual.size()) : std::vector(usual.begin(), usual.end());
      if (given && values.size() != count * usual.size())
        throw std::runtime_error("has lists of instances that differ in length");
      return [values = std::move(values), width = usual.size(), given](std::size_t i) {
        return std::span(values).subspan(given ? i * width : 0, width);
      };
    };
    const auto move = list_of("TRANSLATION", kNoMove);
    const auto turn = list_of("ROTATION", kNoTurn);
    const auto scale = list_of("SCALE", kNoScale);
    if (std::ranges::none_of(primitives_of(node), has_triangles)) return;
    for (std::size_t i = 0; i < count; ++i) add_mesh(node, matrix * composed(move(i), turn(i), scale(i)));
  }

  Matrix global_matrix(const Json& index) const {
    Matrix matrix = local_matrix(node(index));
    std::size_t depth = 0;
    for (std::optional<std::size_t> above = parents_[whole(index)]; above; above = parents_[*above]) {
      check_node_depth(++depth);
      matrix = local_matrix(node(*above)) * matrix;
    }
    return matrix;
  }

  /// Each joint's matrix from the mesh to the scene. Empty if the node has no skin.
  std::vector<Matrix> joints_of(const Json& node) const {
    if (!node.contains("skin")) return {};
    const Json& skin = file_->item("skins", node["skin"]);
    const std::vector<double> inverses = skin.contains("inverseBindMatrices")
                                             ? file_->values_of(skin["inverseBindMatrices"], 16)
                                             : std::vector<double>();
    std::vector<Matrix> joints;
    for (const Json& joint : skin.at("joints")) {
      const std::size_t first = 16 * joints.size();
      joints.push_back(global_matrix(joint) *
                       (first < inverses.size() ? matrix_by_columns(std::span(inverses).subspan(first)) : Matrix()));
    }
    return joints;
  }

  /// Applies the morph targets, with the node's weights or else the mesh's.
  std::vector<double> morphed(std::vector<double> values, const char* attribute, const Json& node,
                              const Json& primitive) const {
    const Json& weights = member_of(node.contains("weights") ? node : file_->item("meshes", node["mesh"]), "weights");
    const Json& targets = member_of(primitive, "targets");
    for (std::size_t i = 0; i < std::min(weights.size(), targets.size()); ++i) {
      const double weight = weights.at(i);
      if (weight == 0 || !targets.at(i).contains(attribute)) continue;
      const std::vector<double> moves = file_->values_of(targets[i][attribute], 3);
      if (moves.size() != values.size()) throw std::runtime_error("has a morph target that does not fit its mesh");
      for (std::size_t j = 0; j < moves.size(); ++j) values[j] += weight * moves[j];
    }
    return values;
  }

  static Blend skinned(const Primitive& primitive, std::span<const Matrix> joints, std::size_t index,
                       model::Point3 vertex) {
    Blend blend;
    for (const auto& [numbers, weights] : primitive.influences) {
      for (std::size_t i = 4 * index; i < std::min({4 * index + 4, numbers.size(), weights.size()}); ++i) {
        if (weights[i] == 0) continue;
        if (!is_index(numbers[i], joints.size()))
          throw std::runtime_error("has a vertex that names a joint which its skin lacks");
        blend.add(joints[static_cast<std::size_t>(numbers[i])], weights[i], vertex);
      }
    }
    return blend;
  }

  /// A skinned mesh goes by its joints alone, and not by its node's matrix.
  void add_mesh(const Json& node, const Matrix& matrix) {
    const std::vector<Matrix> joints = joints_of(node);
    for (const Json& given : primitives_of(node)) {
      if (!has_triangles(given)) continue;
      if (!decoded_.contains(&given)) decoded_[&given] = decode_primitive(*file_, given, looks_ != nullptr);
      const Primitive& primitive = decoded_[&given];
      const bool has_skin = !joints.empty() && !primitive.influences.empty();
      const Matrix& frame = has_skin ? joints[0] : matrix;
      const std::string material =
          given.contains("material") ? name_of(file_->item("materials", given["material"])) : "";
      builder_.begin_piece({name_of(node), material}, frame.Determinant() < 0);
      const std::vector<double> positions = morphed(primitive.positions, "POSITION", node, given);
      const auto placed = [&](std::size_t i, model::Point3 offset) {
        const model::Point3 vertex =
            model::Point3{positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]} + offset;
        const model::Point3 rigid = transformed(frame, vertex);
        return has_skin ? skinned(primitive, joints, i, vertex).result(rigid) : rigid;
      };
      const std::size_t first_face = mesh_->faces.size();
      for (std::size_t i = 0; 3 * i < positions.size(); ++i) builder_.add_float_vertex(placed(i, {}), frame);
      for (std::size_t i = 0; i < primitive.corners.size(); i += 3)
        builder_.add_face(std::span(primitive.corners).subspan(i, 3));
      if (materials_) add_looks(materials_->style_of(given, primitive), node, given, first_face, placed);
    }
  }

  /// For the primitive that was added last. `placed(i, offset)` is where a point at that offset from vertex i went.
  void add_looks(const Style& style, const Json& node, const Json& given, std::size_t first_face, const auto& placed) {
    const Primitive& primitive = decoded_[&given];
    const std::vector<double> normals =
        style.has_normals ? morphed(primitive.normals, "NORMAL", node, given) : std::vector<double>();
    std::vector<Vertex> vertices(primitive.positions.size() / 3);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      vertices[i] = vertex_in(primitive, normals, i);
      const model::Point3 at = vertices[i].position = placed(i, {});
      turn_directions(vertices[i], placed(i, {1, 0, 0}) - at, placed(i, {0, 1, 0}) - at, placed(i, {0, 0, 1}) - at);
    }
    looks_->add(style, vertices, std::span(mesh_->faces).subspan(first_face), mesh_->vertices.size() - vertices.size());
  }

  GltfFile* file_;
  const model::Mesh* mesh_;
  MeshBuilder builder_;
  LookBuilder* looks_;
  std::optional<GltfLooks> materials_;
  std::vector<std::optional<std::size_t>> parents_;  // By node, as `sizes_` is.
  std::vector<Size> sizes_;
  std::map<const Json*, Primitive> decoded_;
};

/// Calls `read`, and rewords nlohmann's errors, which start with their own code in brackets.
template <typename Read>
void reading_json(Read read) {
  try {
    read();
  } catch (const Json::exception& error) {
    const std::string_view why = error.what();
    throw std::runtime_error("is truncated, or is not valid glTF: " + std::string(why.substr(why.find("] ") + 2, 200)));
  }
}

}  // namespace

bool read_gltf(std::string_view bytes, MeshData& data, LookBuilder* looks) {
  std::optional<GltfFile> file;
  reading_json([&] { file.emplace(bytes, data, looks != nullptr ? &looks->request() : nullptr); });
  if (!file || file->is_version_1()) return false;
  const auto read = [&] { reading_json([&] { GltfScene(*file, data, looks).read(); }); };
  if (looks == nullptr) note_gltf_looks(file->root(), data);
  // Draco's decoder is not proof against every file.
  looks != nullptr || bytes.find(kDraco) == std::string_view::npos ? read() : read_isolated(bytes.size(), data, read);
  return true;
}

}  // namespace strew::assimp
