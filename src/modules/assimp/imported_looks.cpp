#include "src/modules/assimp/imported_looks.hpp"

#include "src/modules/assimp/named_files.hpp"

namespace strew::assimp {
namespace {

/// The material's texture of the first of these types that it has.
TextureMap map_in(const aiScene& scene, const aiMaterial& material, std::initializer_list<aiTextureType> types) {
  for (const aiTextureType type : types) {
    aiString name;
    if (material.Get(AI_MATKEY_TEXTURE(type, 0), name) != AI_SUCCESS || name.length == 0) continue;
    TextureMap map{{name.C_Str()}};
    // A height of 0 means a file's bytes, and not pixels.
    if (const aiTexture* held = scene.GetEmbeddedTexture(name.C_Str()); held != nullptr && held->mHeight == 0)
      map.image.embedded = {reinterpret_cast<const char*>(held->pcData), held->mWidth};
    aiUVTransform transform;
    material.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform);
    map.offset = {transform.mTranslation.x, transform.mTranslation.y};
    map.scale = {transform.mScaling.x, transform.mScaling.y};
    int mode = aiTextureMapMode_Wrap;
    material.Get(AI_MATKEY_MAPPINGMODE_U(type, 0), mode);
    map.clamps = mode == aiTextureMapMode_Clamp;
    return map;
  }
  return {};
}

ClassicMaterial classic_of(const aiScene& scene, const aiMaterial& given) {
  const auto number = [&](const char* key, unsigned type, unsigned index, double usual) {
    auto value = static_cast<ai_real>(usual);
    given.Get(key, type, index, value);
    return static_cast<double>(value);
  };
  const auto colour = [&](const char* key, unsigned type, unsigned index, std::array<double, 3> usual) {
    aiColor3D value;
    return given.Get(key, type, index, value) == AI_SUCCESS ? decltype(usual){value.r, value.g, value.b} : usual;
  };
  const auto map = [&](auto... types) { return map_in(scene, given, {types...}); };
  return {.name = given.GetName().C_Str(),
          .colour = colour(AI_MATKEY_BASE_COLOR, colour(AI_MATKEY_COLOR_DIFFUSE, ClassicMaterial().colour)),
          .emission = colour(AI_MATKEY_COLOR_EMISSIVE, {}),
          .opacity = number(AI_MATKEY_OPACITY, 1),
          .roughness = number(AI_MATKEY_ROUGHNESS_FACTOR, roughness_from_shininess(number(AI_MATKEY_SHININESS, 0))),
          .metallic = number(AI_MATKEY_METALLIC_FACTOR, 0),
          .colour_map = map(aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE),
          .opacity_map = map(aiTextureType_OPACITY),
          .normal_map = map(aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT),
          .roughness_map = map(aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_SHININESS),
          .metallic_map = map(aiTextureType_METALNESS),
          .emission_map = map(aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE)};
}

/// By index, without those that Assimp makes up for a file that has none.
std::map<unsigned, ClassicMaterial> materials_in(const aiScene& scene, std::string_view extension) {
  const bool has_none = extension == ".ply" || extension == ".stl" || extension == ".off";
  std::map<unsigned, ClassicMaterial> materials;
  for (unsigned i = 0; i < scene.mNumMaterials; ++i) {
    ClassicMaterial material = classic_of(scene, *scene.mMaterials[i]);
    if (!material.colour_map.image.name.empty() || (!has_none && material.name != AI_DEFAULT_MATERIAL_NAME))
      materials[i] = std::move(material);
  }
  return materials;
}

}  // namespace

void note_imported_looks(const aiScene& scene, std::string_view extension, MeshData& data) {
  if (extension == ".stl") return;  // Its normals are those of its faces.
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes))
    data.has_looks = data.has_looks || mesh->HasNormals() || mesh->HasVertexColors(0) || mesh->HasTextureCoords(0);
  for (const auto& [index, material] : materials_in(scene, extension)) {
    data.has_looks = true;
    for (const TextureMap* map : material.maps()) {
      if (!map->image.name.empty() && map->image.embedded.empty()) note_named_file(map->image.name, true, data);
    }
  }
}

ImportedLooks::ImportedLooks(const aiScene& scene, std::string_view extension, LookBuilder& looks)
    : looks_(&looks), materials_(materials_in(scene, extension)) {}

Style ImportedLooks::style_of(const aiMesh& mesh) {
  Style style{.has_normals = mesh.HasNormals(), .has_colours = mesh.HasVertexColors(0)};
  while (style.uv_sets < kMaxUvSets && mesh.HasTextureCoords(style.uv_sets)) ++style.uv_sets;
  const auto found = materials_.find(mesh.mMaterialIndex);
  if (found == materials_.end()) return style;
  const auto [entry, is_new] = indices_.try_emplace(mesh.mMaterialIndex);
  if (is_new) entry->second = add_classic_material(found->second, *looks_);
  style.material = entry->second;
  // Beside a texture they are mostly data for a shader, such as how far a twig sways.
  style.has_colours = style.has_colours && found->second.colour_map.image.name.empty();
  return style;
}

Vertex vertex_in(const aiMesh& mesh, const Style& style, std::size_t index) {
  Vertex vertex;
  if (style.has_normals) vertex.normal = {mesh.mNormals[index].x, mesh.mNormals[index].y, mesh.mNormals[index].z};
  for (std::size_t set = 0; set < style.uv_sets; ++set)
    vertex.uv.at(set) = {mesh.mTextureCoords[set][index].x, 1 - mesh.mTextureCoords[set][index].y};
  if (!style.has_colours) return vertex;
  const aiColor4D colour = mesh.mColors[0][index];
  vertex.colour = {linear_from_srgb(colour.r), linear_from_srgb(colour.g), linear_from_srgb(colour.b), colour.a};
  return vertex;
}

}  // namespace strew::assimp
