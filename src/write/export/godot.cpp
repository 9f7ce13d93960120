// A text scene for Godot 4.2 or later: a MultiMeshInstance3D for each asset of each layer.
#include <fmt/ranges.h>

#include <limits>
#include <utility>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/looks/godot_meshes.hpp"
#include "src/write/export/looks/ground.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

/// The renderer counts a MultiMesh's bytes in 32 bits. An instance has 48, or 64 with custom data.
constexpr std::uint64_t kMaxMultiMeshBytes = std::numeric_limits<std::int32_t>::max();

/// An instance's custom data is one colour, which a shader reads as INSTANCE_CUSTOM.
constexpr std::size_t kCustomFloats = 4;

/// Prints the three rows of a matrix, each ending with its component of the position.
void print_transform(Text& text, const Row& row, model::Point3 at) {
  const std::array<float, 4> parts = y_up_rotation(row);
  const model::Quaternion rotation{parts[0], parts[1], parts[2], parts[3]};
  const auto scale = static_cast<double>(row.scale);
  const Floats3 x = as_floats(rotation.turn({scale, 0, 0}));
  const Floats3 y = as_floats(rotation.turn({0, scale, 0}));
  const Floats3 z = as_floats(rotation.turn({0, 0, scale}));
  const Floats3 position = as_floats(at);
  for (std::size_t i = 0; i < 3; ++i)
    print(text, "{}{}, {}, {}, {}", i > 0 ? ", " : "", x.at(i), y.at(i), z.at(i), position.at(i));
}

/// Says how a mesh that is imported from the asset's file must be moved, to take the place of the exported one.
void write_frame(TextFile& file, const model::Scene& scene, const model::Asset& asset) {
  if (!is_reframed(asset)) return;
  const Row row = row_for_file({}, asset);
  Text text;
  print_transform(text, row, y_up(offset_of(row, {}), model::metres_per_unit(scene.units)));
  file.print("metadata/frame = PackedFloat32Array({})\n", fmt::to_string(text));
}

/// The columns that become the set's custom data.
std::vector<std::size_t> custom_data_of(const FurtherColumns& further, const RowSet& set) {
  std::vector<std::size_t> columns = further.attributes_of(set);
  columns.resize(std::min(columns.size(), kCustomFloats));
  return columns;
}

void write_nodes(TextFile& file, const Source& source, const FurtherColumns& further, const Shapes& shapes) {
  const model::Scene& scene = *source.scene;
  const std::vector<std::string> layer_names = identifiers(files::names_of(scene.layers), {"_ground"});
  std::optional<std::uint64_t> seed;
  std::size_t multimesh = 0;
  for_each_layer(source, [&](const RowSet& layer) {
    const std::string top = layer.scene ? fmt::format("scene_{}", *layer.scene) : ".";
    if (std::exchange(seed, layer.scene) != layer.scene)
      file.print("\n[node name=\"{}\" type=\"Node3D\" parent=\".\"]\n", top);
    file.print("\n[node name=\"{}\" type=\"Node3D\" parent=\"{}\"]\nmetadata/layer = {}\n", layer_names[layer.layer],
               top, json_string(scene.layers[layer.layer].name));
    for_each_group(layer, asset_number_of, [&](const RowSet& set) {
      const Model& shown = shapes.model(asset_number_of(set.first));
      file.print("\n[node name=\"{}\" type=\"MultiMeshInstance3D\" parent=\"{}{}\"]\n", shown.identifier,
                 layer.scene ? top + "/" : "", layer_names[layer.layer]);
      file.print("multimesh = SubResource(\"instances_{}\")\n", multimesh++);
      file.print("metadata/asset = {}\nmetadata/model = {}\nmetadata/class = {}\n", json_string(shown.name),
                 json_string(shown.engine_name), json_string(shown.class_name));
      write_frame(file, scene, asset_in(scene, asset_number_of(set.first)));
      file.append("metadata/ids = PackedInt64Array(");
      file.print_rows(set, ", ", [](Text& text, const Row& row) { print(text, "{}", +row.id); });
      file.append(")\nmetadata/columns = ");
      further.print_json(file, further.used_by(set), set);
      file.append("\n");
      std::vector<std::string> custom;
      for (const std::size_t column : custom_data_of(further, set))
        custom.push_back(json_string(further.columns()[column].name));
      if (!custom.empty()) file.print("metadata/custom_data = PackedStringArray({})\n", fmt::join(custom, ", "));
    });
  });
}

/// A surface's mesh is named by its place, since an asset may have its name. No identifier starts with a digit.
void write_meshes(TextFile& file, const Source& source, const std::vector<GroundShape>& ground) {
  Shapes& shapes = Shapes::of(source);
  const RowCensus census(source);
  std::vector<std::pair<std::string, const Shape*>> all;
  for (std::size_t number = 0; number < census.has_asset.size(); ++number) {
    if (census.has_asset[number]) all.emplace_back(shapes.model(number).identifier, &shapes.of_asset(number));
  }
  for (std::size_t i = 0; i < ground.size(); ++i) all.emplace_back(std::to_string(i), &ground[i].shape);
  GodotMeshes meshes(source, file);
  for (const auto& [name, shape] : all) meshes.print_textures(*shape);
  for (const auto& [name, shape] : all) meshes.print_mesh(name, *shape);
}

void write_ground_nodes(TextFile& file, const std::vector<GroundShape>& ground) {
  if (!ground.empty()) file.append("\n[node name=\"_ground\" type=\"Node3D\" parent=\".\"]\n");
  for (std::size_t i = 0; i < ground.size(); ++i) {
    file.print("\n[node name=\"{}\" type=\"MeshInstance3D\" parent=\"_ground\"]\n", ground[i].identifier);
    file.print("mesh = SubResource(\"mesh_{}\")\nmetadata/surface = {}\n", i, json_string(ground[i].name));
  }
}

}  // namespace

void write_godot(const Source& source, const std::filesystem::path& path) {
  const Shapes& shapes = Shapes::of(source);
  const std::vector<GroundShape> ground = ground_of(source);
  const double metres = model::metres_per_unit(source.scene->units);
  const FurtherColumns further(source, "");
  TextFile file(path);
  file.append("[gd_scene format=3]\n");
  write_meshes(file, source, ground);
  std::size_t multimesh = 0;
  for_each_asset(source, [&](const RowSet& set) {
    const std::vector<std::size_t> custom = custom_data_of(further, set);
    check_fits(set.size, kMaxMultiMeshBytes / (custom.empty() ? 48 : 64), "a Godot MultiMesh");
    // The format must be set before the count, and the count before the buffer.
    file.print("\n[sub_resource type=\"MultiMesh\" id=\"instances_{}\"]\ntransform_format = 1\n{}instance_count = {}\n",
               multimesh++, custom.empty() ? "" : "use_custom_data = true\n", set.size);
    file.print("mesh = SubResource(\"mesh_{}\")\nbuffer = PackedFloat32Array(",
               shapes.model(asset_number_of(set.first)).identifier);
    file.print_in_chunks(set, ", ", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      print_transform(text, chunk.rows[i], y_up(offset_of(chunk.rows[i], source.origin), metres));
      for (std::size_t part = 0; !custom.empty() && part < kCustomFloats; ++part)
        print(text, ", {}", part < custom.size() ? static_cast<float>(further.number(custom[part], chunk, i)) : 0.0F);
    });
    file.append(")\n");
  });
  const model::Point3 origin = source.origin;
  const model::Point3 shift = y_up(origin, metres);
  file.print(
      "\n[node name=\"strew\" type=\"Node3D\"]\ntransform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {}, {}, {})\n",
      shift.x, shift.y, shift.z);
  file.print("metadata/origin = PackedFloat64Array({}, {}, {})\nmetadata/units = {}\nmetadata/crs = {}\n", origin.x,
             origin.y, origin.z, json_string(source.scene->units), json_string(true_crs(*source.scene)));
  write_nodes(file, source, further, shapes);
  write_ground_nodes(file, ground);
  file.close();
}

}  // namespace strew::exports
