#include "src/write/export/looks/shape.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "host/model/degrees.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

const nlohmann::json& object_in(const nlohmann::json& holder, const char* key) {
  static const nlohmann::json kNone = nlohmann::json::object();
  return holder.contains(key) ? holder[key] : kNone;
}

std::optional<Texture> texture_in(const nlohmann::json& holder, const char* key, const Material& material) {
  constexpr int kNearest = 9728;
  if (!holder.contains(key)) return std::nullopt;
  const nlohmann::json& info = holder[key];
  const nlohmann::json& transform = object_in(object_in(info, "extensions"), "KHR_texture_transform");
  const nlohmann::json& sampler = object_in(info, "sampler");
  const UvMapping usual;
  return Texture{
      material.files.at(info.at("image")),
      {transform.value("texCoord", info.value("texCoord", usual.set)), transform.value("offset", usual.offset),
       transform.value("rotation", usual.rotation), transform.value("scale", usual.scale)},
      {sampler.value("wrapS", Texture::kRepeat), sampler.value("wrapT", Texture::kRepeat)},
      sampler.value("magFilter", 0) == kNearest,
      info.value("scale", info.value("strength", 1.0F))};
}

void read_core(const nlohmann::json& json, Material& material) {
  const nlohmann::json& pbr = object_in(json, "pbrMetallicRoughness");
  const nlohmann::json& extensions = object_in(json, "extensions");
  const std::string alpha = json.value("alphaMode", "OPAQUE");
  material.name = json.value("name", "material");
  material.colour = pbr.value("baseColorFactor", material.colour);
  material.emission = json.value("emissiveFactor", material.emission);
  for (float& part : material.emission)
    part *= object_in(extensions, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0F);
  material.metallic = pbr.value("metallicFactor", material.metallic);
  material.roughness = pbr.value("roughnessFactor", material.roughness);
  material.alpha = alpha == "MASK" ? AlphaMode::kMask : alpha == "BLEND" ? AlphaMode::kBlend : AlphaMode::kOpaque;
  material.cutoff = json.value("alphaCutoff", material.cutoff);
  material.is_double_sided = json.value("doubleSided", false);
  material.is_unlit = extensions.contains("KHR_materials_unlit");
  material.colour_map = texture_in(pbr, "baseColorTexture", material);
  material.metallic_roughness_map = texture_in(pbr, "metallicRoughnessTexture", material);
  material.normal_map = texture_in(json, "normalTexture", material);
  material.occlusion_map = texture_in(json, "occlusionTexture", material);
  material.emission_map = texture_in(json, "emissiveTexture", material);
}

}  // namespace

Floats2 UvMapping::of(const Vertex& vertex) const {
  const model::Point way = rotation == 0 ? model::Point{1, 0} : model::direction_at(rotation * 180 / std::numbers::pi);
  const double u = scale[0] * static_cast<double>(vertex.uv.at(set)[0]);
  const double v = scale[1] * static_cast<double>(vertex.uv.at(set)[1]);
  return {static_cast<float>(offset[0] + way.x * u + way.y * v), static_cast<float>(offset[1] - way.y * u + way.x * v)};
}

Material material_from(std::string json, std::vector<std::shared_ptr<const TextureFile>> files) {
  Material material{std::move(json), std::move(files)};
  try {
    read_core(nlohmann::json::parse(material.json), material);
  } catch (const nlohmann::json::exception&) {
    throw std::runtime_error("has a material that is not valid glTF");
  }
  return material;
}

Material plain_material(const std::string& name, const Floats3& srgb) {
  Material material = material_from(
      fmt::format(
          R"({{"name":{},"doubleSided":true,"pbrMetallicRoughness":{{"baseColorFactor":[{},1],"metallicFactor":0}}}})",
          json_string(name), fmt::join(linear_colour(srgb), ",")),
      {});
  material.srgb = srgb;
  return material;
}

Shape plain_shape(const std::string& name, const std::vector<model::Point3>& vertices, std::vector<Triangle> triangles,
                  const Floats3& srgb) {
  Shape shape{{}, {plain_material(name, srgb)}};
  if (triangles.empty()) return shape;
  Submesh& all = shape.submeshes.emplace_back(Submesh{{.material = 0}, {}, std::move(triangles)});
  all.vertices.reserve(vertices.size());
  for (const model::Point3 vertex : vertices) all.vertices.push_back({vertex});
  return shape;
}

}  // namespace strew::exports
