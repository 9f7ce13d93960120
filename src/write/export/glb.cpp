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
#include "src/write/export/looks/glb_meshes.hpp"
#include "src/write/export/looks/ground.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/records.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

constexpr std::uint64_t kMaxBytes = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kHeaderBytes = 20;  // The file's header and the JSON chunk's.

struct Attribute {
  std::string_view name;
  std::string_view type;
  int component;
  std::uint64_t bytes;
};

/// glTF has no 64-bit type, so an id is four shorts, the lowest first.
constexpr std::array<Attribute, 4> kAttributes{{{"TRANSLATION", "VEC3", kGltfFloat, 12},
                                                {"ROTATION", "VEC4", kGltfFloat, 16},
                                                {"SCALE", "VEC3", kGltfFloat, 12},
                                                {"_ID", "VEC4", kGltfUnsignedShort, 8}}};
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
        instanced_(instanced && source.rows->size() > 0),
        census_(source),
        metres_(model::metres_per_unit(source.scene->units)),
        further_(source, ""),
        semantics_(semantics_of(further_.columns())),
        shapes_(&Shapes::of(source)),
        meshes_(metres_),
        mesh_of_asset_(census_.has_asset.size()),
        file_(path) {
    for (std::size_t number = 0; number < mesh_of_asset_.size(); ++number) {
      const Model& shown = shapes_->model(number);
      if (census_.has_asset[number])
        mesh_of_asset_[number] = meshes_.add(shown.identifier, shapes_->of_asset(number), labels_of(shown));
    }
    if (instanced_) meshes_.require("EXT_mesh_gpu_instancing");
    for (const GroundShape& ground : ground_of(source))
      surfaces_.emplace_back(ground.name, meshes_.add(ground.identifier, ground.shape, label_of_surface(ground.name)));
  }

  void write() {
    file_.append(std::string(kHeaderBytes, '\0'));
    file_.print(R"({{"asset":{{"version":"2.0","generator":"strew {}"}},)", kVersion);
    write_nodes();
    meshes_.print_lists(file_);
    if (!meshes_.empty()) write_accessors();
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

  Floats3 position_of(const Row& row) const { return as_floats(y_up(offset_of(row, source_->origin), metres_)); }

  static std::string labels_of(const Model& mesh) {
    return fmt::format(R"("asset":{},"model":{},"class":{})", json_string(mesh.name), json_string(mesh.engine_name),
                       json_string(mesh.class_name));
  }

  static std::string label_of_surface(const std::string& name) { return R"("surface":)" + json_string(name); }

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
      objects.push_back(open_node(fmt::format("{}_{}", shapes_->model(asset_number_of(row)).identifier, +row.id), {}));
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
    const Model& shown = shapes_->model(asset_number_of(set.first));
    const std::vector<std::size_t> attributes = further_.attributes_of(set);
    const std::size_t node = open_node(set.first.asset < 0 ? "point" : shown.name,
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
                labels_of(shown));
    std::vector<std::size_t> others;
    std::ranges::set_difference(further_.used_by(set), attributes, std::back_inserter(others));
    further_.print_json(file_, others, set);
    file_.append("}}");
    return node;
  }

  std::size_t write_ground() {
    std::vector<std::size_t> children;
    for (const auto& [name, mesh] : surfaces_) {
      children.push_back(open_node(name, {}));
      file_.print(R"(,"mesh":{},"extras":{{{}}}}})", mesh, label_of_surface(name));
    }
    const std::size_t node = open_node("_ground", children);
    file_.append("}");
    return node;
  }

  /// Children come before their parents, whose lists are then known.
  void write_nodes() {
    std::size_t accessor = meshes_.accessors().size();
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
    std::vector<std::size_t>& children = scene ? scenes : layers;
    if (!surfaces_.empty()) children.push_back(write_ground());
    const std::size_t root = open_node("strew", children);
    const model::Point3 origin = source_->origin;
    const model::Point3 shift = y_up(origin, metres_);
    file_.print(R"(,"translation":[{},{},{}],"extras":{{"origin":[{},{},{}],"units":{},"crs":{}}}}}],)", shift.x,
                shift.y, shift.z, origin.x, origin.y, origin.z, json_string(source_->scene->units),
                json_string(true_crs(*source_->scene)));
    file_.print(R"("scene":0,"scenes":[{{"nodes":[{}]}}])", root);
  }

  /// Returns the bytes of the buffer view that the accessors cover.
  std::uint64_t write_instance_accessors(std::size_t view) {
    std::uint64_t offset = 0;
    for_each_asset(*source_, [&](const RowSet& set) {
      std::vector<Attribute> all(kAttributes.begin(), kAttributes.end());
      for (const std::size_t column : further_.attributes_of(set))
        all.push_back({semantics_[column], "SCALAR", kGltfFloat, sizeof(float)});
      for (const Attribute& attribute : all) {
        file_.print(R"(,{{"bufferView":{},"byteOffset":{},"componentType":{},"type":"{}","count":{}}})", view, offset,
                    attribute.component, attribute.type, set.size);
        offset += attribute.bytes * set.size;
      }
    });
    return offset;
  }

  /// All instances share the last view.
  void write_accessors() {
    std::vector<std::string> views = meshes_.views();
    file_.print(R"(,"accessors":[{})", fmt::join(meshes_.accessors(), ","));
    buffer_bytes_ = meshes_.buffer().size();
    if (instanced_) {
      const std::uint64_t bytes = write_instance_accessors(views.size());
      views.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}}})", buffer_bytes_, bytes));
      buffer_bytes_ += bytes;
    }
    file_.print(R"(],"bufferViews":[{}],"buffers":[{{"byteLength":{}}}])", fmt::join(views, ","), buffer_bytes_);
  }

  void write_buffer() {
    file_.append(word(buffer_bytes_) + "BIN" + '\0');
    file_.append(meshes_.buffer());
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
  Shapes* shapes_;
  GlbMeshes meshes_;
  std::vector<std::size_t> mesh_of_asset_;                     // For those that some row uses.
  std::vector<std::pair<std::string, std::size_t>> surfaces_;  // Their names and meshes.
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
