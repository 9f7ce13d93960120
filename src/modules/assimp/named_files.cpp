#include "src/modules/assimp/named_files.hpp"

#include <charconv>
#include <filesystem>

#include "src/files/words.hpp"
#include "src/modules/assimp/limits.hpp"

namespace strew::assimp {
namespace {

/// Files are often saved with a path of their author's machine, and then packed with the textures beside them.
std::string find_named_file(const std::filesystem::path& mesh, const std::string& name) {
  const std::filesystem::path folder = mesh.parent_path();
  std::string plain = name.starts_with("file://") ? name.substr(7) : name;
  std::ranges::replace(plain, '\\', '/');
  std::vector<std::filesystem::path> tries{name, plain, percent_decoded(plain)};
  const std::filesystem::path file = tries.back().filename();
  for (const std::filesystem::path place : {std::string(), std::string("textures"), std::string("Textures"),
                                            mesh.stem().string() + ".fbm", std::string("../textures")})
    tries.insert(tries.end(), {place / file, place / files::lower_case(file.string())});
  for (const std::filesystem::path& path : tries) {
    std::error_code ignored;
    if (is_regular_file(folder / path, ignored)) return (folder / path).string();  // A pipe may never end.
  }
  return {};
}

}  // namespace

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    unsigned char code = 0;
    const bool escaped = uri[i] == '%' && digits.size() == 2 &&
                         std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end();
    text += escaped ? static_cast<char>(code) : uri[i];
    i += escaped ? 2 : 0;
  }
  return text;
}

std::string note_named_file(const std::string& name, bool is_image, MeshData& data) {
  const auto known = std::ranges::find(data.named, name, &model::NamedFile::name);
  if (known != data.named.end()) return known->path;
  if (data.named.size() >= kMaxNamedFiles) return {};
  return data.named.emplace_back(model::NamedFile{name, find_named_file(data.files.front(), name), is_image}).path;
}

}  // namespace strew::assimp
