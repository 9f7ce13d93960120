#include "src/write/export/looks/glb_meshes.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

constexpr std::string_view kVertexTarget = R"(,"target":34962)";
constexpr std::string_view kIndexTarget = R"(,"target":34963)";

void note_extensions(const nlohmann::json& object, std::set<std::string>& used) {
  for (const auto& [key, member] : object.items()) {
    if (!member.is_object()) continue;
    if (key == "extensions") {
      for (const auto& extension : member.items()) used.insert(json_string(extension.key()));
    }
    note_extensions(member, used);
  }
}

}  // namespace

std::size_t GlbMeshes::DistinctList::add(const std::string& item) {
  const auto [entry, is_new] = places.try_emplace(item, items.size());
  if (is_new) items.push_back(item);
  return entry->second;
}

void GlbMeshes::require(const std::string& extension) {
  used_.insert(json_string(extension));
  required_.insert(json_string(extension));
}

std::size_t GlbMeshes::add(const std::string& name, const Shape& shape, std::string_view extras) {
  std::vector<std::string> primitives;
  primitives.reserve(shape.submeshes.size());
  for (const Submesh& submesh : shape.submeshes)
    primitives.push_back(primitive_of(submesh, shape.material_of(submesh)));
  meshes_.push_back(fmt::format(R"({{"name":{},"primitives":[{}],"extras":{{{}}}}})", json_string(name),
                                fmt::join(primitives, ","), extras));
  return meshes_.size() - 1;
}

/// With no normals, readers shade each face flat.
std::string GlbMeshes::primitive_of(const Submesh& submesh, const Material& material) {
  std::vector<std::string> attributes;
  const auto add_attribute = [&](std::string_view name, const auto& value_of, std::string_view bounds = {}) {
    const std::size_t start = buffer_.size();
    for (const Vertex& vertex : submesh.vertices) print_bytes(buffer_, value_of(vertex));
    attributes.push_back(fmt::format(R"("{}":{})", name, accessors_.size()));
    accessors_.push_back(fmt::format(R"({{"bufferView":{},"componentType":{},"type":"VEC{}","count":{}{}}})",
                                     add_view(start, kVertexTarget), kGltfFloat, value_of(submesh.vertices[0]).size(),
                                     submesh.vertices.size(), bounds));
  };
  const auto position_of = [&](const Vertex& vertex) { return as_floats(y_up(vertex.position, metres_)); };
  std::vector<Floats3> points(submesh.vertices.size());
  std::ranges::transform(submesh.vertices, points.begin(), position_of);
  const std::array<Floats3, 2> box = box_of(points);
  const auto exactly = [](const Floats3& corner) { return std::vector<double>(corner.begin(), corner.end()); };
  add_attribute(
      "POSITION", position_of,
      fmt::format(R"(,"min":[{}],"max":[{}])", fmt::join(exactly(box[0]), ","), fmt::join(exactly(box[1]), ",")));
  const assimp::Style& style = submesh.style;
  if (style.has_normals) add_attribute("NORMAL", [](const Vertex& vertex) { return y_up(vertex.normal); });
  if (style.has_tangents) add_attribute("TANGENT", [](const Vertex& vertex) { return y_up(vertex.tangent); });
  for (std::size_t set = 0; set < style.uv_sets; ++set)
    add_attribute(fmt::format("TEXCOORD_{}", set), [&](const Vertex& vertex) { return vertex.uv.at(set); });
  if (style.has_colours) add_attribute("COLOR_0", [](const Vertex& vertex) { return vertex.colour; });

  const std::size_t start = buffer_.size();
  for (const Triangle& triangle : submesh.triangles) print_bytes(buffer_, triangle);
  accessors_.push_back(fmt::format(R"({{"bufferView":{},"componentType":{},"type":"SCALAR","count":{}}})",
                                   add_view(start, kIndexTarget), kGltfUnsignedInt, 3 * submesh.triangles.size()));
  return fmt::format(R"({{"attributes":{{{}}},"indices":{},"material":{}}})", fmt::join(attributes, ","),
                     accessors_.size() - 1, add_material(material));
}

std::size_t GlbMeshes::add_material(const Material& material) {
  nlohmann::json json = nlohmann::json::parse(material.json);
  assimp::for_each_texture(json, [&](nlohmann::json& info) {
    info["index"] = add_texture(*material.files.at(info.at("image")), info.at("sampler").dump());
    info.erase("image");
    info.erase("sampler");
  });
  note_extensions(json, used_);
  return materials_.add(json.dump());
}

std::size_t GlbMeshes::add_texture(const TextureFile& file, const std::string& sampler) {
  const auto [entry, is_new] = image_of_file_.try_emplace(&file, images_.size());
  if (is_new) {
    const std::size_t start = buffer_.size();
    buffer_.append(file.bytes);
    images_.push_back(fmt::format(R"({{"name":"{}","mimeType":"image/{}","bufferView":{}}})",
                                  file.name.substr(0, file.name.find('.')), file.type, add_view(start, "")));
  }
  std::string source = fmt::format(R"("source":{})", entry->second);
  if (file.type == "webp" || file.type == "ktx2") {
    const std::string extension = file.type == "webp" ? "EXT_texture_webp" : "KHR_texture_basisu";
    require(extension);
    source = fmt::format(R"("extensions":{{"{}":{{{}}}}})", extension, source);
  }
  return textures_.add(fmt::format(R"({{"sampler":{},{}}})", samplers_.add(sampler), source));
}

std::size_t GlbMeshes::add_view(std::size_t start, std::string_view target) {
  views_.push_back(
      fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}{}}})", start, buffer_.size() - start, target));
  while (buffer_.size() % 4 != 0) buffer_.push_back('\0');
  return views_.size() - 1;
}

void GlbMeshes::print_lists(TextFile& file) const {
  const auto print_list = [&](std::string_view key, const auto& items) {
    if (!items.empty()) file.print(R"(,"{}":[{}])", key, fmt::join(items, ","));  // glTF allows no empty lists.
  };
  print_list("extensionsUsed", used_);
  print_list("extensionsRequired", required_);
  print_list("meshes", meshes_);
  print_list("materials", materials_.items);
  print_list("textures", textures_.items);
  print_list("samplers", samplers_.items);
  print_list("images", images_);
}

}  // namespace strew::exports
