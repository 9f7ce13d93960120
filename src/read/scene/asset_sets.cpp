#include "src/read/scene/asset_sets.hpp"

#include <fmt/format.h>

#include <map>

#include "src/files/words.hpp"
#include "src/keys/read.hpp"
#include "src/read/scene/asset_reader.hpp"

namespace strew::scene {
namespace {

/// What lies beside meshes, and is left out of a pattern's matches.
constexpr std::array<std::string_view, 14> kBesideMeshes{".mtl", ".bin",  ".png",  ".jpg", ".jpeg", ".tga",  ".bmp",
                                                         ".tif", ".ktx2", ".webp", ".txt", ".md",   ".json", ".db"};

/// Each file's stem. Files that share one are told apart by their paths from the first `*`'s folder.
std::vector<std::string> member_names(const Value& pattern, const std::vector<std::string>& paths) {
  const auto parts_of = [](const std::filesystem::path& path) { return std::distance(path.begin(), path.end()); };
  const std::string& text = pattern.text();
  const std::ptrdiff_t varying = parts_of(text.substr(text.find('*')));
  const auto tail_of = [&](const std::filesystem::path& path) {
    std::filesystem::path tail;
    for (auto part = std::prev(path.end(), varying); part != path.end(); ++part) tail /= *part;
    return tail;
  };
  std::map<std::filesystem::path, int> stems;
  std::map<std::filesystem::path, int> tails;
  for (const std::filesystem::path path : paths) {
    ++stems[path.stem()];
    ++tails[tail_of(path).replace_extension()];
  }
  std::vector<std::string> names;
  for (const std::filesystem::path path : paths) {
    const std::filesystem::path bare = tail_of(path).replace_extension();
    names.push_back((stems[path.stem()] == 1 ? path.stem() : tails[bare] == 1 ? bare : tail_of(path)).string());
  }
  return names;
}

}  // namespace

std::vector<model::Asset> read_asset_or_set(const Value& entry, std::size_t room, const Reading& reading) {
  keys::check_keys<def::Asset>(entry);
  const std::optional<Value> mesh = entry.find("mesh");
  const bool is_set = mesh && !reading.given->meshes.is_named_by(mesh->text()) && is_pattern(*mesh);
  std::vector<std::string> paths = is_set ? paths_matching(*mesh, kBesideMeshes) : std::vector<std::string>(1);
  std::erase_if(paths, [](const std::string& path) { return std::filesystem::is_directory(path); });
  if (paths.size() > room)
    throw InputError(entry.where_key(), "with '" + entry.key() + "', `assets` has more than 65,535 entries");
  if (!is_set) return {read_asset(entry, reading)};
  if (paths.empty())
    throw InputError(mesh->where(),
                     fmt::format("the asset '{}' has no mesh: no file matches {}", entry.key(), mesh->path().string()));
  const std::vector<std::string> names = member_names(*mesh, paths);
  std::vector<model::Asset> members;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    model::Asset& member = members.emplace_back(read_asset(entry, reading, paths[i]));
    member.set = entry.key();
    member.name += "/" + names[i];
  }
  return members;
}

std::vector<std::size_t> assets_named(const model::Scene& scene, const std::string& name, const Location& where) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < scene.assets.size() && !name.empty(); ++i) {
    if (scene.assets[i].name == name || scene.assets[i].set == name) found.push_back(i);
  }
  if (!found.empty()) return found;
  std::vector<std::string> known;
  for (const model::Asset& asset : scene.assets) {
    if (!asset.set.empty() && (&asset == scene.assets.data() || (&asset - 1)->set != asset.set))
      known.push_back(asset.set);
    if (asset.set.empty() || name.find('/') != std::string::npos) known.push_back(asset.name);
  }
  throw InputError(where, files::describe_unknown("asset", name, known));
}

}  // namespace strew::scene
