#include "src/modules/assimp/gltf_looks.hpp"

#include "src/modules/assimp/named_files.hpp"

namespace strew::assimp {
namespace {

constexpr const char* kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";
constexpr const char* kTextureTransform = "KHR_texture_transform";

Json only(const Json& object, std::initializer_list<const char*> keys) {
  Json kept = Json::object();
  for (const char* key : keys) {
    if (!member_of(object, key).is_null()) kept[key] = object[key];
  }
  return kept;
}

void erase_nulls(Json& object) {
  for (auto member = object.begin(); member != object.end();) {
    if (member->is_object()) erase_nulls(*member);
    member = member->is_null() ? object.erase(member) : std::next(member);
  }
}

/// The extension is obsolete, and many programs show such a material white.
Json metallic_from_specular(const Json& old) {
  return {
      {"baseColorFactor", member_of(old, "diffuseFactor")},
      {"baseColorTexture", member_of(old, "diffuseTexture")},
      {"metallicFactor", 0},
      {"roughnessFactor", old.contains("specularGlossinessTexture") ? 0.5 : 1 - old.value("glossinessFactor", 1.0)}};
}

/// Leaves out an application's own extensions, which may point into the file.
Json known_parts_of(const Json& given) {
  Json material = only(given, {"name", "normalTexture", "occlusionTexture", "emissiveTexture", "emissiveFactor",
                               "alphaMode", "doubleSided"});
  if (member_of(given, "alphaMode") == "MASK") material["alphaCutoff"] = member_of(given, "alphaCutoff");
  const Json& old = extension_of(given, kSpecularGlossiness);
  material["pbrMetallicRoughness"] = old.is_object() ? metallic_from_specular(old)
                                                     : only(member_of(given, "pbrMetallicRoughness"),
                                                            {"baseColorFactor", "baseColorTexture", "metallicFactor",
                                                             "roughnessFactor", "metallicRoughnessTexture"});
  for (const auto& [name, extension] : member_of(given, "extensions").items()) {
    if (name.starts_with("KHR_materials_") && name != kSpecularGlossiness) material["extensions"][name] = extension;
  }
  erase_nulls(material);
  return material;
}

template <std::size_t kSize>
void copy_element(std::span<const double> values, std::size_t width, std::size_t index,
                  std::array<float, kSize>& into) {
  for (std::size_t i = 0; !values.empty() && i < width; ++i) into.at(i) = static_cast<float>(values[index * width + i]);
}

}  // namespace

void note_gltf_looks(const Json& root, MeshData& data) {
  for (const Json& mesh : member_of(root, "meshes")) {
    for (const Json& primitive : member_of(mesh, "primitives"))
      data.has_looks =
          data.has_looks || primitive.contains("material") || member_of(primitive, "attributes").size() > 1;
  }
  for (const Json& image : member_of(root, "images")) {
    const auto* uri = member_of(image, "uri").get_ptr<const std::string*>();
    if (uri != nullptr && !uri->starts_with("data:")) note_named_file(*uri, true, data);
  }
}

Style GltfLooks::style_of(const Json& given, const Primitive& primitive) {
  Style style{.has_normals = !primitive.normals.empty(),
              .has_tangents = !primitive.tangents.empty(),
              .has_colours = !primitive.colours.empty(),
              .uv_sets = static_cast<std::uint8_t>(primitive.uv_sets.size())};
  if (!given.contains("material")) return style;
  const auto [entry, is_new] = materials_.try_emplace(whole(given["material"]));
  if (is_new) entry->second = add_material(file_->item("materials", given["material"]));
  style.material = entry->second;
  return style;
}

std::int32_t GltfLooks::add_material(const Json& given) {
  Json material = known_parts_of(given);
  Json& pbr = material["pbrMetallicRoughness"];
  const auto is_lost = [](const Json& holder, const char* key) {
    return holder.contains(key) && holder[key].is_null();
  };
  for_each_texture(material, [&](Json& info) { rewrite_texture(info); });
  // The factor of a texture is mostly 1, which alone would make the surface all metal, or all aglow.
  if (is_lost(pbr, "metallicRoughnessTexture")) pbr["metallicFactor"] = 0;
  if (is_lost(material, "emissiveTexture")) material.erase("emissiveFactor");
  const bool lost_texture = is_lost(pbr, "baseColorTexture");
  erase_nulls(material);
  return looks_->add_material(std::move(material), lost_texture);
}

void GltfLooks::rewrite_texture(Json& info) {
  const Json& texture = file_->item("textures", info.at("index"));
  const Json transform = only(extension_of(info, kTextureTransform), {"offset", "rotation", "scale", "texCoord"});
  info = only(info, {"texCoord", "scale", "strength"});
  if (!transform.empty()) info["extensions"][kTextureTransform] = transform;
  if (whole(transform.value("texCoord", Json(0U))) >= kMaxUvSets ||
      whole(info.value("texCoord", Json(0U))) >= kMaxUvSets) {
    looks_->warn("is exported without the textures of its third and later sets of texture coordinates");
    info = nullptr;
    return;
  }
  // The plain source comes first, since every program reads it.
  const Json* source = &member_of(texture, "source");
  for (const Json& extension : member_of(texture, "extensions"))
    source = source->is_null() ? &member_of(extension, "source") : source;
  const std::optional<std::size_t> image = source->is_null() ? std::nullopt : add_image(*source);
  if (!image) {
    if (source->is_null()) looks_->warn("has a texture with no image");
    info = nullptr;
    return;
  }
  info["image"] = *image;
  info["sampler"] = only(texture.contains("sampler") ? file_->item("samplers", texture["sampler"]) : Json(),
                         {"magFilter", "minFilter", "wrapS", "wrapT"});
}

std::optional<std::size_t> GltfLooks::add_image(const Json& index) {
  const Json& image = file_->item("images", index);
  const std::string uri = image.value("uri", "");
  if (!uri.empty() && !uri.starts_with("data:")) return looks_->images().add({uri});
  const std::string decoded = uri.empty() ? "" : file_->load(uri);
  return looks_->images().add({image.value("name", "image") + "_" + index.dump(),
                               uri.empty() ? file_->bytes_of(image.at("bufferView")) : std::string_view(decoded)});
}

Vertex vertex_in(const Primitive& primitive, std::span<const double> normals, std::size_t index) {
  Vertex vertex;
  copy_element(normals, 3, index, vertex.normal);
  copy_element(primitive.tangents, 4, index, vertex.tangent);
  copy_element(primitive.colours, 3 * primitive.colours.size() / primitive.positions.size(), index, vertex.colour);
  for (std::size_t set = 0; set < primitive.uv_sets.size(); ++set)
    copy_element(primitive.uv_sets[set], 2, index, vertex.uv.at(set));
  return vertex;
}

}  // namespace strew::assimp
