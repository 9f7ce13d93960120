#include "src/modules/assimp/mtl.hpp"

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

/// Takes up to `max` numbers off the front of the text.
std::vector<double> take_numbers(std::string_view& text, std::size_t max) {
  std::vector<double> numbers;
  for (std::string_view rest = text; numbers.size() < max; text = rest) {
    std::string word(files::next_word(rest));
    std::ranges::replace(word, ',', '.');
    const std::optional<double> number = files::parse_number(word);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

/// Options, and then a name that starts from the library's folder.
TextureMap texture_map_in(std::string_view text, const std::filesystem::path& folder) {
  TextureMap map;
  while (files::trimmed(text).starts_with('-')) {
    const std::string_view option = files::next_word(text);
    const std::vector<double> numbers = take_numbers(text, 3);
    if (numbers.empty() && files::next_word(text) == "on" && option == "-clamp") map.clamps = true;
    if (option == "-o" || option == "-s")
      std::copy_n(numbers.begin(), std::min<std::size_t>(numbers.size(), 2),
                  (option == "-o" ? map.offset : map.scale).begin());
  }
  text = files::trimmed(text);
  if (text.size() > 2 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
  if (!text.empty()) map.image.name = (folder / text).string();
  return map;
}

using Statements = std::map<std::string, std::string_view>;  // What follows each keyword, which is in lower case.

ClassicMaterial classic_of(const Statements& given, const std::filesystem::path& folder) {
  const auto text_of = [&](auto... keywords) {
    for (const char* keyword : {keywords...}) {
      if (given.contains(keyword)) return given.at(keyword);
    }
    return std::string_view();
  };
  const auto numbers = [&](const char* keyword, double usual) {
    std::string_view text = text_of(keyword);
    std::vector<double> found = take_numbers(text, 3);
    found.resize(3, found.empty() ? usual : found[0]);
    return std::array{found[0], found[1], found[2]};
  };
  const auto map = [&](auto... keywords) { return texture_map_in(text_of(keywords...), folder); };
  return {.name = std::string(text_of("newmtl")),
          .colour = numbers("kd", 0.8),
          .emission = numbers("ke", 0),
          .opacity = numbers("d", 1 - numbers("tr", 0)[0])[0],
          .roughness = numbers("pr", roughness_from_shininess(numbers("ns", 0)[0]))[0],
          .metallic = numbers("pm", 0)[0],
          .colour_map = map("map_kd"),
          .opacity_map = map("map_d"),
          .normal_map = map("norm", "map_bump", "bump"),
          .roughness_map = map("map_pr", "map_ns"),  // Blender writes its roughness as the second.
          .metallic_map = map("map_pm"),
          .emission_map = map("map_ke")};
}

/// tinyobjloader would lose a texture whose `-o` or `-s` has two numbers, and turn a material with no `Kd` black.
std::vector<ClassicMaterial> materials_in(std::string text, const std::string& library) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  std::vector<Statements> all;
  for (std::string_view line : files::split(text, '\n')) {
    const std::string keyword = files::lower_case(files::next_word(line));
    if (keyword == "newmtl") all.emplace_back();
    if (!all.empty()) all.back()[keyword] = files::trimmed(line);
  }
  std::vector<ClassicMaterial> materials;
  materials.reserve(all.size());
  for (const Statements& one : all) materials.push_back(classic_of(one, std::filesystem::path(library).parent_path()));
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
      for (const ClassicMaterial& material : materials_in(looks.request().fetch(name), name))
        materials_.try_emplace(material.name, material);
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
