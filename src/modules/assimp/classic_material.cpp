#include "src/modules/assimp/classic_material.hpp"

#include "src/modules/assimp/gltf_file.hpp"

namespace strew::assimp {
namespace {

double share(double value) { return value > 0 ? std::round(std::min(value, 1.0) * 1e6) / 1e6 : 0; }

Json texture_for(std::size_t image, const TextureMap& map) {
  constexpr int kClampToEdge = 33071;
  Json texture{{"image", image}, {"sampler", Json::object()}};
  if (map.clamps) texture["sampler"] = {{"wrapS", kClampToEdge}, {"wrapT", kClampToEdge}};
  const bool is_sound = std::isfinite(map.offset[0] + map.offset[1] + map.scale[0] + map.scale[1]);
  if (is_sound && (map.offset != TextureMap().offset || map.scale != TextureMap().scale)) {
    texture["extensions"]["KHR_texture_transform"] = {{"offset", {map.offset[0], 1 - map.scale[1] - map.offset[1]}},
                                                      {"scale", map.scale}};
  }
  return texture;
}

/// A normal map is mostly blue, and a height map is grey.
bool is_normal_map(const Pixels& pixels) {
  double bluer = 0;
  for (const auto& pixel : pixels.values) bluer += pixel[2] - pixel[0];
  return bluer > 16 * static_cast<double>(pixels.values.size());
}

/// A texture takes the place of the colour. Its holes are cut out, as a leaf's are, whether or not the file says so.
/// Returns false if the colour's texture was lost.
bool set_base_colour(const ClassicMaterial& given, Images& images, Json& material) {
  const std::optional<std::size_t> colours = images.add(given.colour_map.image);
  const std::optional<std::size_t> cover = images.add(given.opacity_map.image);
  const bool has_map = !given.colour_map.image.name.empty();
  const double opacity = given.opacity > 0 ? share(given.opacity) : 1;  // Programs differ on which end is clear.
  const std::array<double, 3> colour = has_map ? std::array{1.0, 1.0, 1.0} : given.colour;
  Json& pbr = material["pbrMetallicRoughness"];
  pbr["baseColorFactor"] = {share(colour[0]), share(colour[1]), share(colour[2]), opacity};
  const std::optional<std::size_t> image =
      cover && cover != colours ? images.merge(colours, {{cover, Images::kCover, 3}}) : colours;
  if (image) pbr["baseColorTexture"] = texture_for(*image, colours ? given.colour_map : given.opacity_map);
  if (image && images.has_holes(*image)) material["alphaMode"] = "MASK";
  if (opacity < 1) material["alphaMode"] = "BLEND";
  return !has_map || colours;
}

void set_roughness_and_metal(const ClassicMaterial& given, Images& images, Json& pbr) {
  const std::optional<std::size_t> rough = images.add(given.roughness_map.image);
  const std::optional<std::size_t> metal = images.add(given.metallic_map.image);
  pbr["roughnessFactor"] = rough ? 1 : share(given.roughness);
  pbr["metallicFactor"] = metal ? 1 : share(given.metallic);
  if (!rough && !metal) return;
  pbr["metallicRoughnessTexture"] =
      texture_for(images.merge({}, {{rough, 1, 1}, {metal, 2, 2}}), rough ? given.roughness_map : given.metallic_map);
}

}  // namespace

std::int32_t add_classic_material(const ClassicMaterial& material, LookBuilder& looks) {
  Images& images = looks.images();
  Json json{{"name", material.name}, {"doubleSided", true}};
  const bool has_its_colour = set_base_colour(material, images, json);
  set_roughness_and_metal(material, images, json["pbrMetallicRoughness"]);
  if (const std::optional<std::size_t> image = images.add(material.normal_map.image)) {
    if (is_normal_map(images.pixels_of(*image).value_or(Pixels()))) {
      json["normalTexture"] = texture_for(*image, material.normal_map);
    } else {
      looks.warn("is exported without its bump map " + material.normal_map.image.name + ", which is no normal map");
    }
  }
  const std::array<double, 3>& glow = material.emission;
  if (const std::optional<std::size_t> image = images.add(material.emission_map.image)) {
    json["emissiveTexture"] = texture_for(*image, material.emission_map);
    json["emissiveFactor"] = {1, 1, 1};
  } else if (material.emission_map.image.name.empty() && std::ranges::max(glow) > 0) {
    json["emissiveFactor"] = {share(glow[0]), share(glow[1]), share(glow[2])};
  }
  return looks.add_material(std::move(json), !has_its_colour);
}

}  // namespace strew::assimp
