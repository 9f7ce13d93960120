// Binary glTF 2.0: a node with EXT_mesh_gpu_instancing for each asset of each layer; or, for readers that lack
// that extension, a node for each object.
//
// glTF libraries build the whole file in memory, so it is written here: the JSON in two passes, and the buffer in one.
#include <fmt/ranges.h>

#include <limits>
#include <utility>

#include "host/base/version.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/records.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kMaxBytes = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kHeaderBytes = 20;  // The file's header and the JSON chunk's.

// glTF's codes.
constexpr int kUnsignedShort = 5123;
constexpr int kUnsignedInt = 5125;
constexpr int kFloat = 5126;

struct Attribute {
  std::string_view name;
  std::string_view type;
  int component;
  std::uint64_t bytes;
};

/// glTF has no 64-bit type, so an id is four shorts, the lowest first.
constexpr std::array<Attribute, 4> kAttributes{{{"TRANSLATION", "VEC3", kFloat, 12},
                                                {"ROTATION", "VEC4", kFloat, 16},
                                                {"SCALE", "VEC3", kFloat, 12},
                                                {"_ID", "VEC4", kUnsignedShort, 8}}};
constexpr std::uint64_t kInstanceBytes = 48;

/// The name that each column would have as an instance attribute. An application's own start with an underscore.
std::vector<std::string> semantics_of(const std::vector<Column>& columns) {
  std::vector<std::string> names = identifiers(files::names_of(columns), {"id"});
  for (std::string& name : names) {
    for (char& letter : name) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    name.insert(0, "_");
  }
  return names;
}

class Glb {
 public:
  Glb(const Source& source, const std::filesystem::path& path, bool instanced)
      : source_(&source),
        instanced_(instanced),
        census_(source),
        metres_(model::metres_per_unit(source.scene->units)),
        further_(source, ""),
        semantics_(semantics_of(further_.columns())),
        file_(path) {
    std::vector<Model> models = models_of(*source.scene);
    for (std::size_t asset_number = 0; asset_number < models.size(); ++asset_number) {
      mesh_of_asset_.push_back(meshes_.size());
      if (census_.has_asset[asset_number]) meshes_.push_back(std::move(models[asset_number]));
    }
  }

  void write() {
    file_.append(std::string(kHeaderBytes, '\0'));
    file_.print(R"({{"asset":{{"version":"2.0","generator":"strew {}"}},)", kVersion);
    write_nodes();
    if (!meshes_.empty()) {  // glTF allows no empty lists.
      if (instanced_)
        file_.print(R"(,"extensionsUsed":["{0}"],"extensionsRequired":["{0}"])", "EXT_mesh_gpu_instancing");
      write_meshes();
      write_accessors();
    }
    file_.append("}");
    file_.append(std::string((4 - file_.size() % 4) % 4, ' '));
    const std::uint64_t json_bytes = file_.size() - kHeaderBytes;
    const std::uint64_t total = file_.size() + (meshes_.empty() ? 0 : 8 + buffer_bytes_);
    if (total > kMaxBytes)
      throw InputError({}, fmt::format("a GLB file holds at most 4 GiB, and this one needs {} bytes", total));
    if (!meshes_.empty()) write_buffer();
    file_.close("glTF" + word(2) + word(total) + word(json_bytes) + "JSON");
  }

 private:
  static std::string word(std::uint64_t value) {
    Text text;
    print_bytes(text, static_cast<std::uint32_t>(value));
    return fmt::to_string(text);
  }

  std::vector<Floats3> points_of(const Model& mesh) const {
    std::vector<Floats3> points;
    points.reserve(mesh.vertices.size());
    for (const model::Point3 vertex : mesh.vertices) points.push_back(as_floats(y_up(vertex, metres_)));
    return points;
  }

  Floats3 position_of(const Row& row) const { return as_floats(y_up(offset_of(row, census_.origin), metres_)); }

  static std::string labels_of(const Model& mesh) {
    return fmt::format(R"("asset":{},"model":{},"class":{})", json_string(mesh.name), json_string(mesh.engine_name),
                       json_string(mesh.class_name));
  }

  /// Starts a node, which the caller closes, and returns the node's index.
  std::size_t open_node(std::string_view name, const std::vector<std::size_t>& children) {
    file_.print(R"({}{{"name":{})", nodes_ > 0 ? "," : "", json_string(name));
    if (!children.empty()) file_.print(R"(,"children":[{}])", fmt::join(children, ","));
    return nodes_++;
  }

  /// Writes a node for each row, and returns the indices. An id is text, because readers hold JSON's numbers as
  /// doubles.
  std::vector<std::size_t> write_objects(const RowSet& set, std::size_t mesh, std::span<const std::size_t> attributes) {
    std::vector<std::size_t> objects;
    set.for_each_in_chunks([&](const files::RowChunk& chunk, std::size_t i) {
      const Row& row = chunk.rows[i];
      objects.push_back(open_node(fmt::format("{}_{}", meshes_[mesh].identifier, +row.id), {}));
      Text text;
      print(text, R"(,"mesh":{0},"translation":[{1}],"rotation":[{2}],"scale":[{3},{3},{3}],"extras":{{"id":"{4}")",
            mesh, fmt::join(position_of(row), ","), fmt::join(y_up_rotation(row), ","), +row.scale, +row.id);
      for (const std::size_t column : attributes) {
        print(text, ",{}:", json_string(further_.columns()[column].name));
        print_json(text, further_.number(column, chunk, i));
      }
      print(text, "}}}}");
      file_.append({text.data(), text.size()});
    });
    return objects;
  }

  /// Attributes go with each object or instance. The other columns are lists in the extras of the set's node.
  std::size_t write_instances(const RowSet& set, std::size_t& accessor) {
    const std::size_t mesh = mesh_of_asset_[asset_number_of(set.first)];
    const std::vector<std::size_t> attributes = further_.attributes_of(set);
    const std::size_t node = open_node(set.first.asset < 0 ? "point" : meshes_[mesh].name,
                                       instanced_ ? std::vector<std::size_t>() : write_objects(set, mesh, attributes));
    if (instanced_) {
      file_.print(R"(,"mesh":{},"extensions":{{"EXT_mesh_gpu_instancing":{{"attributes":)", mesh);
      std::string_view before = "{";
      for (const Attribute& attribute : kAttributes)
        file_.print(R"({}"{}":{})", std::exchange(before, ","), attribute.name, accessor++);
      for (const std::size_t column : attributes) file_.print(R"(,"{}":{})", semantics_[column], accessor++);
      file_.append("}}}");
    }
    file_.print(R"(,"extras":{{"layer":{},{},"columns":)", json_string(source_->scene->layers[set.layer].name),
                labels_of(meshes_[mesh]));
    std::vector<std::size_t> others;
    std::ranges::set_difference(further_.used_by(set), attributes, std::back_inserter(others));
    further_.print_json(file_, others, set);
    file_.append("}}");
    return node;
  }

  /// Children come before their parents, whose lists are then known.
  void write_nodes() {
    std::size_t accessor = 2 * meshes_.size();
    std::vector<std::size_t> layers;
    std::vector<std::size_t> scenes;
    std::optional<std::uint64_t> scene;
    const auto end_scene = [&] {
      if (!scene) return;
      scenes.push_back(open_node(fmt::format("scene_{}", *scene), std::exchange(layers, {})));
      file_.append("}");
    };
    file_.append(R"("nodes":[)");
    for_each_layer(*source_, [&](const RowSet& layer) {
      if (layer.scene != scene) end_scene();
      scene = layer.scene;
      std::vector<std::size_t> assets;
      for_each_group(layer, asset_number_of,
                     [&](const RowSet& set) { assets.push_back(write_instances(set, accessor)); });
      layers.push_back(open_node(source_->scene->layers[layer.layer].name, assets));
      file_.append("}");
    });
    end_scene();
    const std::size_t root = open_node("strew", scene ? scenes : layers);
    const model::Point3 origin = census_.origin;
    const model::Point3 shift = y_up(origin, metres_);
    file_.print(R"(,"translation":[{},{},{}],"extras":{{"origin":[{},{},{}],"units":{},"crs":{}}}}}],)", shift.x,
                shift.y, shift.z, origin.x, origin.y, origin.z, json_string(source_->scene->units),
                json_string(true_crs(*source_->scene)));
    file_.print(R"("scene":0,"scenes":[{{"nodes":[{}]}}])", root);
  }

  /// With no normals, readers shade each face flat.
  void write_meshes() {
    file_.append(R"(,"meshes":[)");
    file_.print_each(meshes_.size(), ",", [&](Text& text, std::size_t i) {
      print(text, R"({{"name":"{}","primitives":[{{"attributes":{{"POSITION":{}}},"indices":{},"material":{}}}],)",
            meshes_[i].identifier, 2 * i, 2 * i + 1, i);
      print(text, R"("extras":{{{}}}}})", labels_of(meshes_[i]));
    });
    file_.append(R"(],"materials":[)");
    file_.print_each(meshes_.size(), ",", [&](Text& text, std::size_t i) {
      print(
          text,
          R"({{"name":"{}","doubleSided":true,"pbrMetallicRoughness":{{"baseColorFactor":[{},1],"metallicFactor":0}}}})",
          meshes_[i].identifier, fmt::join(meshes_[i].linear_colour(), ","));
    });
    file_.append("]");
  }

  /// Returns the bytes of the buffer view that the accessors cover.
  std::uint64_t write_instance_accessors(std::size_t view) {
    std::uint64_t offset = 0;
    for_each_asset(*source_, [&](const RowSet& set) {
      std::vector<Attribute> all(kAttributes.begin(), kAttributes.end());
      for (const std::size_t column : further_.attributes_of(set))
        all.push_back({semantics_[column], "SCALAR", kFloat, sizeof(float)});
      for (const Attribute& attribute : all) {
        file_.print(R"(,{{"bufferView":{},"byteOffset":{},"componentType":{},"type":"{}","count":{}}})", view, offset,
                    attribute.component, attribute.type, set.size);
        offset += attribute.bytes * set.size;
      }
    });
    return offset;
  }

  /// Each mesh has a view for its points and one for its triangles; all instances share the last.
  void write_accessors() {
    std::vector<std::string> views;
    const auto add_view = [&](std::uint64_t bytes, std::string_view target) {
      views.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}{}}})", buffer_bytes_, bytes, target));
      buffer_bytes_ += bytes;
      return views.size() - 1;
    };
    file_.append(R"(,"accessors":[)");
    for (const Model& mesh : meshes_) {
      const std::array<Floats3, 2> box = box_of(points_of(mesh));
      const auto exactly = [](const Floats3& corner) { return std::vector<double>(corner.begin(), corner.end()); };
      if (!views.empty()) file_.append(",");
      file_.print(R"({{"bufferView":{},"componentType":{},"type":"VEC3","count":{},"min":[{}],"max":[{}]}},)",
                  add_view(mesh.vertices.size() * sizeof(Floats3), R"(,"target":34962)"), kFloat, mesh.vertices.size(),
                  fmt::join(exactly(box[0]), ","), fmt::join(exactly(box[1]), ","));
      file_.print(R"({{"bufferView":{},"componentType":{},"type":"SCALAR","count":{}}})",
                  add_view(mesh.triangles.size() * sizeof(Triangle), R"(,"target":34963)"), kUnsignedInt,
                  3 * mesh.triangles.size());
    }
    if (instanced_) add_view(write_instance_accessors(views.size()), "");
    file_.print(R"(],"bufferViews":[{}],"buffers":[{{"byteLength":{}}}])", fmt::join(views, ","), buffer_bytes_);
  }

  void write_buffer() {
    file_.append(word(buffer_bytes_) + "BIN" + '\0');
    for (const Model& mesh : meshes_) {
      const std::vector<Floats3> points = points_of(mesh);
      file_.print_each(points.size(), "", [&](Text& text, std::size_t i) { print_bytes(text, points[i]); });
      file_.print_each(mesh.triangles.size(), "",
                       [&](Text& text, std::size_t i) { print_bytes(text, mesh.triangles[i]); });
    }
    if (!instanced_) return;
    for_each_asset(*source_, [&](const RowSet& set) {
      file_.print_rows(set, "", [&](Text& text, const Row& row) { print_bytes(text, position_of(row)); });
      file_.print_rows(set, "", [](Text& text, const Row& row) { print_bytes(text, y_up_rotation(row)); });
      file_.print_rows(set, "",
                       [](Text& text, const Row& row) { print_bytes(text, Floats3{row.scale, row.scale, row.scale}); });
      file_.print_rows(set, "", [](Text& text, const Row& row) { print_bytes(text, +row.id); });
      for (const std::size_t column : further_.attributes_of(set)) {
        file_.print_in_chunks(set, "", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
          print_bytes(text, static_cast<float>(further_.number(column, chunk, i)));
        });
      }
    });
  }

  const Source* source_;
  bool instanced_;
  RowCensus census_;
  double metres_;
  FurtherColumns further_;
  std::vector<std::string> semantics_;  // By further column.
  std::vector<Model> meshes_;           // The models that some row uses.
  std::vector<std::size_t> mesh_of_asset_;
  std::size_t nodes_ = 0;
  std::uint64_t buffer_bytes_ = 0;
  TextFile file_;
};

}  // namespace

void write_glb(const Source& source, const std::filesystem::path& path) {
  check_fits(source.rows->size(), kMaxBytes / kInstanceBytes, "a GLB file");
  Glb(source, path, true).write();
}

void write_glb_nodes(const Source& source, const std::filesystem::path& path) {
  constexpr std::uint64_t kMaxNodes = 1'000'000;  // 200 MB of JSON, which readers take in whole.
  check_fits(source.rows->size(), kMaxNodes, "a GLB file of nodes");
  Glb(source, path, false).write();
}

}  // namespace strew::exports
