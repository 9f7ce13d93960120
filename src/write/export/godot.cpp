// A text scene for Godot 4.2 or later: a MultiMeshInstance3D for each asset of each layer.
#include <fmt/ranges.h>

#include <limits>
#include <utility>

#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/write/export/further_columns.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

/// The renderer counts a MultiMesh's bytes in 32 bits. An instance has 48, or 64 with custom data.
constexpr std::uint64_t kMaxMultiMeshBytes = std::numeric_limits<std::int32_t>::max();

/// An instance's custom data is one colour, which a shader reads as INSTANCE_CUSTOM.
constexpr std::size_t kCustomFloats = 4;

/// Mesh.ARRAY_FORMAT_VERTEX, _NORMAL and _TANGENT, in version 2 of the layout.
constexpr std::uint64_t kSurfaceFormat = 1 | 2 | 4 | (std::uint64_t{1} << 35);

/// A direction folded onto an octahedron (Cigolle and others, 2014), from 0 to 1 each way.
model::Point folded(model::Point3 way) {
  const double size = std::abs(way.x) + std::abs(way.y) + std::abs(way.z);
  model::Point point = size > 0 ? model::Point{way.x / size, way.y / size} : model::Point{};
  if (way.z < 0) point = {std::copysign(1 - std::abs(point.y), point.x), std::copysign(1 - std::abs(point.x), point.y)};
  return {(point.x + 1) / 2, (point.y + 1) / 2};
}

/// A triangle's normal and tangent, as Godot packs them. The upper half of the tangent's y means a right-handed frame.
std::array<std::uint16_t, 4> frame_of(model::Point3 a, model::Point3 b, model::Point3 c) {
  const model::Point3 u{b.x - a.x, b.y - a.y, b.z - a.z};
  const model::Point3 v{c.x - a.x, c.y - a.y, c.z - a.z};
  const model::Point normal = folded({u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x});
  const model::Point tangent = folded(u);
  const auto packed = [](double share) { return static_cast<std::uint16_t>(share * 65535); };
  return {packed(normal.x), packed(normal.y), packed(tangent.x), packed(0.5 + std::max(tangent.y, 1e-4) / 2)};
}

/// Faces share no vertices, so that each is flat. All positions come first, and then all frames.
void write_mesh(TextFile& file, const Model& shown, double metres) {
  std::vector<Floats3> points;
  Text bytes;
  Text frames;
  for (const Triangle& triangle : shown.triangles) {
    const auto corner = [&](std::size_t i) { return y_up(shown.vertices[triangle.at(i)], metres); };
    for (const std::size_t i : {0U, 2U, 1U}) {  // Godot's front faces run clockwise.
      print_bytes(bytes, points.emplace_back(as_floats(corner(i))));
      print_bytes(frames, frame_of(corner(0), corner(1), corner(2)));
    }
  }
  bytes.append(frames);
  const auto [low, high] = box_of(points);
  file.print(
      "\n[sub_resource type=\"StandardMaterial3D\" id=\"material_{}\"]\ncull_mode = 2\nalbedo_color = Color({}, 1)\n",
      shown.identifier, fmt::join(shown.colour, ", "));
  file.print("\n[sub_resource type=\"ArrayMesh\" id=\"mesh_{}\"]\n_surfaces = [{{\n", shown.identifier);
  file.print("\"aabb\": AABB({}, {}, {}, {}),\n", fmt::join(low, ", "), high[0] - low[0], high[1] - low[1],
             high[2] - low[2]);
  file.print("\"format\": {},\n\"material\": SubResource(\"material_{}\"),\n\"primitive\": 3,\n\"vertex_count\": {},\n",
             kSurfaceFormat, shown.identifier, points.size());
  file.append("\"vertex_data\": PackedByteArray(");
  file.print_each(bytes.size(), ", ",
                  [&](Text& text, std::size_t i) { print(text, "{}", +static_cast<std::uint8_t>(bytes[i])); });
  file.append(")\n}]\n");
}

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

void write_nodes(TextFile& file, const Source& source, const FurtherColumns& further,
                 const std::vector<Model>& models) {
  const model::Scene& scene = *source.scene;
  const std::vector<std::string> layer_names = identifiers(files::names_of(scene.layers));
  std::optional<std::uint64_t> seed;
  std::size_t multimesh = 0;
  for_each_layer(source, [&](const RowSet& layer) {
    const std::string top = layer.scene ? fmt::format("scene_{}", *layer.scene) : ".";
    if (std::exchange(seed, layer.scene) != layer.scene)
      file.print("\n[node name=\"{}\" type=\"Node3D\" parent=\".\"]\n", top);
    file.print("\n[node name=\"{}\" type=\"Node3D\" parent=\"{}\"]\nmetadata/layer = {}\n", layer_names[layer.layer],
               top, json_string(scene.layers[layer.layer].name));
    for_each_group(layer, asset_number_of, [&](const RowSet& set) {
      const Model& shown = models[asset_number_of(set.first)];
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

}  // namespace

void write_godot(const Source& source, const std::filesystem::path& path) {
  const RowCensus census(source);
  const std::vector<Model> models = models_of(*source.scene);
  const double metres = model::metres_per_unit(source.scene->units);
  const FurtherColumns further(source, "");
  TextFile file(path);
  file.append("[gd_scene format=3]\n");
  for (std::size_t asset_number = 0; asset_number < models.size(); ++asset_number) {
    if (census.has_asset[asset_number]) write_mesh(file, models[asset_number], metres);
  }
  std::size_t multimesh = 0;
  for_each_asset(source, [&](const RowSet& set) {
    const std::vector<std::size_t> custom = custom_data_of(further, set);
    check_fits(set.size, kMaxMultiMeshBytes / (custom.empty() ? 48 : 64), "a Godot MultiMesh");
    // The format must be set before the count, and the count before the buffer.
    file.print("\n[sub_resource type=\"MultiMesh\" id=\"instances_{}\"]\ntransform_format = 1\n{}instance_count = {}\n",
               multimesh++, custom.empty() ? "" : "use_custom_data = true\n", set.size);
    file.print("mesh = SubResource(\"mesh_{}\")\nbuffer = PackedFloat32Array(",
               models[asset_number_of(set.first)].identifier);
    file.print_in_chunks(set, ", ", [&](Text& text, const files::RowChunk& chunk, std::size_t i) {
      print_transform(text, chunk.rows[i], y_up(offset_of(chunk.rows[i], census.origin), metres));
      for (std::size_t part = 0; !custom.empty() && part < kCustomFloats; ++part)
        print(text, ", {}", part < custom.size() ? static_cast<float>(further.number(custom[part], chunk, i)) : 0.0F);
    });
    file.append(")\n");
  });
  const model::Point3 origin = census.origin;
  const model::Point3 shift = y_up(origin, metres);
  file.print(
      "\n[node name=\"strew\" type=\"Node3D\"]\ntransform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {}, {}, {})\n",
      shift.x, shift.y, shift.z);
  file.print("metadata/origin = PackedFloat64Array({}, {}, {})\nmetadata/units = {}\nmetadata/crs = {}\n", origin.x,
             origin.y, origin.z, json_string(source.scene->units), json_string(true_crs(*source.scene)));
  write_nodes(file, source, further, models);
  file.close();
}

}  // namespace strew::exports
