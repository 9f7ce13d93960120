#include "src/write/export/looks/godot_meshes.hpp"

#include <fmt/ranges.h>

#include "host/model/point2.hpp"
#include "host/model/units.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

// The bits of Mesh.ArrayFormat.
constexpr std::uint64_t kUsualArrays = 1 | 2 | 4 | (std::uint64_t{1} << 35);  // Vertex, normal, tangent; version 2.
constexpr std::uint64_t kColourArray = 8;
constexpr std::uint64_t kUvArray = 16;
constexpr std::uint64_t kIndexArray = 1 << 12;

constexpr std::size_t kMaxGodotSurfaces = 256;

std::array<const std::optional<Texture>*, 5> godot_maps(const Material& material) {
  return {&material.colour_map, &material.normal_map, &material.metallic_roughness_map, &material.emission_map,
          &material.occlusion_map};
}

/// A StandardMaterial3D has one mapping and one sampler, so the first texture's serve for all.
Texture leading_texture(const Material& material) {
  for (const std::optional<Texture>* map : godot_maps(material)) {
    if (map->has_value()) return **map;
  }
  return {};
}

Floats3 srgb_of(std::span<const float> linear) {
  Floats3 srgb{};
  std::ranges::transform(linear.first(3), srgb.begin(), [](float value) {
    return std::round(1e4F * (value <= 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F)) /
           1e4F;
  });
  return srgb;
}

/// A direction folded onto an octahedron (Cigolle and others, 2014), from 0 to 1 each way.
model::Point folded(model::Point3 way) {
  const double size = std::abs(way.x) + std::abs(way.y) + std::abs(way.z);
  model::Point point = size > 0 ? model::Point{way.x / size, way.y / size} : model::Point{};
  if (way.z < 0) point = {std::copysign(1 - std::abs(point.y), point.x), std::copysign(1 - std::abs(point.x), point.y)};
  return {(point.x + 1) / 2, (point.y + 1) / 2};
}

/// A normal and a tangent, as Godot packs them. The upper half of the tangent's y means a right-handed frame.
std::array<std::uint16_t, 4> packed_frame(const Vertex& vertex) {
  const model::Point normal = folded(assimp::direction_of(y_up(vertex.normal)));
  const model::Point tangent = folded(assimp::direction_of(y_up(vertex.tangent)));
  const double half = 0.5 + std::max(tangent.y, 1e-4) / 2;
  const auto packed = [](double share) { return static_cast<std::uint16_t>(share * 65535); };
  return {packed(normal.x), packed(normal.y), packed(tangent.x), packed(vertex.tangent[3] < 0 ? 1 - half : half)};
}

/// Godot shades no face flat by itself, so these share no vertices. Their corners come in Godot's order.
Submesh with_flat_normals(const Submesh& submesh) {
  Submesh flat{submesh.style, {}, {}};
  for (const auto& [a, b, c] : submesh.triangles) {
    const std::vector<Vertex>& all = submesh.vertices;
    const auto first = static_cast<std::uint32_t>(flat.vertices.size());
    flat.triangles.push_back({first, first + 2, first + 1});
    for (const std::uint32_t corner : {a, c, b})
      assimp::set_direction(flat.vertices.emplace_back(all[corner]).normal,
                            vector_area(all[a].position, all[b].position, all[c].position));
  }
  return flat;
}

/// Each vertex's tangent is the way in which u grows on its faces.
void add_tangents(Submesh& submesh, const UvMapping& mapping) {
  std::vector<std::array<model::Point3, 2>> sums(submesh.vertices.size());  // Along u, and up the image.
  for (const Triangle& triangle : submesh.triangles) {
    const auto side = [&](std::size_t corner) {
      const Vertex& from = submesh.vertices[triangle[0]];
      const Vertex& to = submesh.vertices[triangle.at(corner)];
      return std::pair(to.position - from.position,
                       model::Point{mapping.of(to)[0] - mapping.of(from)[0], mapping.of(from)[1] - mapping.of(to)[1]});
    };
    const auto [one, one_uv] = side(1);
    const auto [two, two_uv] = side(2);
    const double sign = cross(one_uv, two_uv) < 0 ? -1 : 1;
    for (const std::uint32_t corner : triangle)
      sums[corner] = {sums[corner][0] + (one * two_uv.y - two * one_uv.y) * sign,
                      sums[corner][1] + (two * one_uv.x - one * two_uv.x) * sign};
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Vertex& vertex = submesh.vertices[i];
    const model::Point3 normal = assimp::direction_of(vertex.normal);
    model::Point3 along = sums[i][0] - normal * dot(normal, sums[i][0]);
    if (length(along) == 0)
      along = cross(normal, std::abs(normal.x) < 0.9 ? model::Point3{1, 0, 0} : model::Point3{0, 1, 0});
    assimp::set_direction(vertex.tangent, along);
    vertex.tangent[3] = dot(cross(normal, along), sums[i][1]) < 0 ? -1 : 1;
  }
}

void print_byte_array(TextFile& file, std::string_view key, const Text& bytes) {
  file.print("\"{}\": PackedByteArray(", key);
  file.print_each(bytes.size(), ", ",
                  [&](Text& text, std::size_t i) { print(text, "{}", +static_cast<std::uint8_t>(bytes[i])); });
  file.append("),\n");
}

/// Godot's front faces run clockwise.
void print_indices(TextFile& file, const Submesh& submesh) {
  Text bytes;
  for (const auto& [a, b, c] : submesh.triangles) {
    for (const std::uint32_t corner : {a, c, b})
      submesh.vertices.size() <= 1 << 16 ? print_bytes(bytes, static_cast<std::uint16_t>(corner))
                                         : print_bytes(bytes, corner);
  }
  file.print("\"index_count\": {},\n", 3 * submesh.triangles.size());
  print_byte_array(file, "index_data", bytes);
}

/// All positions come first, and then all frames. Colours and texture coordinates alternate, in an array of their own.
void print_surface(TextFile& file, const Submesh& given, const Material& material, double metres) {
  const assimp::Style& style = given.style;
  const UvMapping mapping = leading_texture(material).mapping;
  Submesh submesh = style.has_normals ? given : with_flat_normals(given);
  if (!style.has_tangents) add_tangents(submesh, mapping);
  std::vector<Floats3> points;
  Text vertices;
  Text attributes;
  for (const Vertex& vertex : submesh.vertices) {
    print_bytes(vertices, points.emplace_back(as_floats(y_up(vertex.position, metres))));
    for (std::size_t i = 0; style.has_colours && i < 4; ++i)
      print_bytes(attributes, static_cast<std::uint8_t>(std::lround(255 * vertex.colour.at(i))));
    if (style.uv_sets > 0) print_bytes(attributes, mapping.of(vertex));
  }
  for (const Vertex& vertex : submesh.vertices) print_bytes(vertices, packed_frame(vertex));
  const auto [low, high] = box_of(points);
  file.print("\"aabb\": AABB({}, {}, {}, {}),\n", fmt::join(low, ", "), high[0] - low[0], high[1] - low[1],
             high[2] - low[2]);
  file.print("\"format\": {},\n\"primitive\": 3,\n\"vertex_count\": {},\n",
             kUsualArrays | (style.has_colours ? kColourArray : 0) | (style.uv_sets > 0 ? kUvArray : 0) |
                 (style.has_normals ? kIndexArray : 0),
             points.size());
  print_byte_array(file, "vertex_data", vertices);
  if (attributes.size() > 0) print_byte_array(file, "attribute_data", attributes);
  if (style.has_normals) print_indices(file, submesh);
}

}  // namespace

void GodotMeshes::print_textures(const Shape& shape) {
  for (const Submesh& submesh : shape.submeshes) {
    for (const std::optional<Texture>* map : godot_maps(shape.material_of(submesh))) {
      if (!map->has_value() || textures_.contains((*map)->file.get())) continue;
      const std::optional<std::string> path = add_texture_file(*source_, **map);
      if (!path) continue;
      file_->print("\n[ext_resource type=\"Texture2D\" path={} id=\"texture_{}\"]\n", json_string(*path),
                   textures_.size());
      textures_.emplace((*map)->file.get(), textures_.size());
    }
  }
}

bool GodotMeshes::print_texture(std::string_view property, const std::optional<Texture>& texture) {
  const auto found = texture ? textures_.find(texture->file.get()) : textures_.end();
  if (found == textures_.end()) return false;
  file_->print("{}_texture = ExtResource(\"texture_{}\")\n", property, found->second);
  return true;
}

void GodotMeshes::print_material(const std::string& id, const Submesh& submesh, const Material& material) {
  TextFile& file = *file_;
  file.print("\n[sub_resource type=\"StandardMaterial3D\" id=\"{}\"]\nresource_name = {}\n", id,
             json_string(material.name));
  if (material.alpha == AlphaMode::kMask)
    file.print("transparency = 2\nalpha_scissor_threshold = {}\n", material.cutoff);
  if (material.alpha == AlphaMode::kBlend) file.append("transparency = 4\n");  // With a pass for depth first.
  if (material.is_double_sided) file.append("cull_mode = 2\n");
  if (material.is_unlit) file.append("shading_mode = 0\n");
  if (submesh.style.has_colours) file.append("vertex_color_use_as_albedo = true\n");
  file.print("albedo_color = Color({}, {})\n", fmt::join(material.srgb.value_or(srgb_of(material.colour)), ", "),
             material.colour[3]);
  print_texture("albedo", material.colour_map);
  file.print("metallic = {}\nroughness = {}\n", material.metallic, material.roughness);
  if (print_texture("metallic", material.metallic_roughness_map) &&
      print_texture("roughness", material.metallic_roughness_map))
    file.append("metallic_texture_channel = 2\nroughness_texture_channel = 1\n");
  if (material.normal_map && print_texture("normal", material.normal_map))
    file.print("normal_enabled = true\nnormal_scale = {}\n", material.normal_map->strength);
  if (print_texture("ao", material.occlusion_map)) file.append("ao_enabled = true\n");
  if (print_texture("emission", material.emission_map) || (!material.emission_map && material.emission != Floats3{})) {
    file.print("emission_enabled = true\nemission = Color({}, 1)\nemission_operator = {:d}\n",
               fmt::join(srgb_of(material.emission), ", "), material.emission_map.has_value());
  }
  const Texture leading = leading_texture(material);
  if (leading.is_nearest) file.append("texture_filter = 2\n");
  if (leading.wrap == std::array{Texture::kClamp, Texture::kClamp}) file.append("texture_repeat = false\n");
}

void GodotMeshes::print_mesh(const std::string& name, const Shape& shape) {
  if (shape.submeshes.size() > kMaxGodotSurfaces)
    throw InputError({}, fmt::format("a Godot mesh holds at most {} materials, and {} has {}", kMaxGodotSurfaces, name,
                                     shape.submeshes.size()));
  const auto id_of = [&](std::size_t i) { return fmt::format("material{}_{}", i > 0 ? std::to_string(i) : "", name); };
  for (std::size_t i = 0; i < shape.submeshes.size(); ++i)
    print_material(id_of(i), shape.submeshes[i], shape.material_of(shape.submeshes[i]));
  file_->print("\n[sub_resource type=\"ArrayMesh\" id=\"mesh_{}\"]\n_surfaces = [", name);
  for (std::size_t i = 0; i < shape.submeshes.size(); ++i) {
    file_->append(i > 0 ? ", {\n" : "{\n");
    print_surface(*file_, shape.submeshes[i], shape.material_of(shape.submeshes[i]),
                  model::metres_per_unit(source_->scene->units));
    file_->print("\"material\": SubResource(\"{}\")\n}}", id_of(i));
  }
  file_->append("]\n");
}

}  // namespace strew::exports
