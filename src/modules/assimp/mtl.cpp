#include "src/modules/assimp/mtl.hpp"

#define TINYOBJLOADER_USE_DOUBLE
#include <tiny_obj_loader.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "src/files/words.hpp"
#include "src/modules/assimp/limits.hpp"
#include "src/modules/assimp/named_files.hpp"

namespace strew::assimp {
namespace {

/// Calls `read(name)` for each library, which returns false if there is none. A line may name one library with spaces
/// in its name, or several.
void for_each_library(std::string_view text, const std::function<bool(const std::string&)>& read) {
  constexpr std::string_view kKeyword = "mtllib";
  for (std::size_t at = text.find(kKeyword); at != std::string_view::npos; at = text.find(kKeyword, at + 1)) {
    const std::size_t before = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
    if (before != std::string_view::npos && text[before] != '\n' && text[before] != '\r') continue;
    std::string_view line = text.substr(at + kKeyword.size());
    line = files::trimmed(line.substr(0, line.find_first_of("\r\n")));
    if (line.empty() || read(std::string(line)) || line.find(' ') == std::string_view::npos) continue;
    for (std::string_view word; !(word = files::next_word(line)).empty();) read(std::string(word));
  }
}

ClassicMaterial classic_of(const tinyobj::material_t& given, const std::filesystem::path& folder) {
  const auto map = [&](std::string_view name, const tinyobj::texture_option_t& options) {
    name = files::trimmed(name);
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    return TextureMap{{name.empty() ? "" : (folder / name).string()},
                      {options.origin_offset[0], options.origin_offset[1]},
                      {options.scale[0], options.scale[1]},
                      options.clamp};
  };
  const auto either = [](const TextureMap& first, const TextureMap& second) {
    return first.image.name.empty() ? second : first;
  };
  return {
      .name = std::string(files::trimmed(given.name)),
      .colour = std::to_array(given.diffuse),
      .emission = std::to_array(given.emission),
      .opacity = given.dissolve,
      .roughness = given.roughness > 0 ? given.roughness : roughness_from_shininess(given.shininess),
      .metallic = given.metallic,
      .colour_map = map(given.diffuse_texname, given.diffuse_texopt),
      .opacity_map = map(given.alpha_texname, given.alpha_texopt),
      .normal_map = either(map(given.normal_texname, given.normal_texopt), map(given.bump_texname, given.bump_texopt)),
      // Blender writes its roughness as `map_Ns`.
      .roughness_map = either(map(given.roughness_texname, given.roughness_texopt),
                              map(given.specular_highlight_texname, given.specular_highlight_texopt)),
      .metallic_map = map(given.metallic_texname, given.metallic_texopt),
      .emission_map = map(given.emissive_texname, given.emissive_texopt)};
}

/// A texture's name starts from the library's folder.
std::vector<ClassicMaterial> materials_in(std::string text, const std::string& library) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  for (std::size_t at = text.find(','); at != std::string::npos; at = text.find(',', at + 1)) {
    const std::size_t line = text.find_last_of('\n', at) + 1;
    const bool has_numbers_only =
        std::string_view("KNdTP").find(text[text.find_first_not_of(" \t", line)]) != std::string_view::npos;
    if (has_numbers_only)
      text[at] = '.';  // A decimal comma.
    else
      at = std::min(text.find('\n', at), text.size() - 1);
  }
  std::istringstream stream(std::move(text));
  std::map<std::string, int> indices;
  std::vector<tinyobj::material_t> read;
  std::string ignored;
  tinyobj::LoadMtl(&indices, &read, &stream, &ignored, &ignored);
  std::vector<ClassicMaterial> materials;
  for (const tinyobj::material_t& material : read) {
    if (!material.name.empty()) materials.push_back(classic_of(material, std::filesystem::path(library).parent_path()));
  }
  return materials;
}

}  // namespace

void note_material_libraries(std::string_view text, MeshData& data) {
  for_each_library(text, [&](const std::string& name) {
    data.has_looks = true;
    const std::size_t index = data.named.size();
    const std::string path = note_named_file(name, false, data);
    if (path.empty() || index == data.named.size()) return !path.empty();
    std::error_code ignored;
    std::ostringstream bytes;
    if (static_cast<double>(std::filesystem::file_size(path, ignored)) <= kMaxLibraryBytes)
      bytes << std::ifstream(path, std::ios::binary).rdbuf();
    const std::vector<ClassicMaterial> materials = materials_in(bytes.str(), name);
    if (materials.empty()) data.named[index].path.clear();  // What is no library is not copied into an output.
    for (const ClassicMaterial& material : materials) {
      for (const TextureMap* map : material.maps()) {
        if (!map->image.name.empty()) note_named_file(map->image.name, true, data);
      }
    }
    return true;
  });
}

MaterialLibraries::MaterialLibraries(std::string_view text, LookBuilder& looks) : looks_(&looks) {
  std::string failure;
  for_each_library(text, [&](const std::string& name) {
    try {
      for (ClassicMaterial& material : materials_in(looks.request().fetch(name), name))
        materials_.try_emplace(material.name, std::move(material));
      why_absent_ = "which its library " + name + " lacks";
      return true;
    } catch (const std::runtime_error& error) {
      if (failure.empty()) failure = "since its library " + name + " " + error.what();
      return false;
    }
  });
  if (!failure.empty()) why_absent_ = failure;
}

std::pair<std::int32_t, bool> MaterialLibraries::material_named(const std::string& name) {
  const auto found = materials_.find(name);
  const auto [entry, is_new] = indices_.try_emplace(name, -1);
  if (found == materials_.end()) {
    // These stand for no material.
    if (is_new && !why_absent_.empty() && name != "DefaultMaterial" && name != "None" && name != "(null)")
      looks_->warn(materials_.empty() ? "is exported without its materials, " + why_absent_
                                      : "is exported without its material '" + name + "', " + why_absent_);
    return {-1, false};
  }
  if (is_new) entry->second = add_classic_material(found->second, *looks_);
  return {entry->second, !found->second.colour_map.image.name.empty()};
}

}  // namespace strew::assimp
