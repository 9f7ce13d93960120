#include "src/write/export/tile_folder.hpp"

#include <fmt/format.h>

#include <charconv>

#include "src/write/export/writers.hpp"

namespace strew::exports {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStem = "placements";

bool is_tile_name(std::string_view name) {
  Tile tile;
  std::string_view rest = name.substr(std::min(name.size(), kStem.size()));
  for (std::int64_t* index : {&tile.column, &tile.row}) {
    if (!rest.starts_with('_')) return false;
    rest = {std::from_chars(rest.data() + 1, rest.data() + rest.size(), *index).ptr, rest.data() + rest.size()};
  }
  // Only the names are used, so that the command links none of the formats' writers.
  constexpr auto kFiles = [] {
    std::array<std::string_view, kFormats.size()> files;
    std::ranges::transform(kFormats, files.begin(), &Format::file);
    return files;
  }();
  return std::ranges::any_of(kFiles, [&](std::string_view file) { return tile_file(file, tile) == name; });
}

std::vector<fs::path> files_of_tiles(const fs::path& folder) {
  std::vector<fs::path> found;
  if (!fs::is_directory(fs::symlink_status(folder / kTilesFolder))) return found;
  std::ranges::copy_if(fs::directory_iterator(folder / kTilesFolder), std::back_inserter(found), is_of_tiles);
  std::ranges::partition(found, [](const fs::path& file) { return file.filename() != kTileIndexFile; });
  return found;
}

}  // namespace

std::string tile_file(std::string_view file, Tile tile) {
  return fmt::format("{}_{}_{}{}", kStem, tile.column, tile.row, file.substr(kStem.size()));
}

bool is_of_tiles(const fs::path& file) {
  if (file.filename() != kTileIndexFile) return is_tile_name(file.filename().string());
  return fs::is_regular_file(file) && files::InputFile(file).text(0, kTileIndexStart.size()) == kTileIndexStart;
}

void check_room_for_tiles(const fs::path& folder) {
  const fs::path tiles = folder / kTilesFolder;
  const fs::file_status status = fs::symlink_status(tiles);
  if (!fs::exists(status)) return;
  if (!fs::is_directory(status))
    throw InputError({tiles.string()}, "is a file or a link, and the tiles need a folder of that name; rename it");
  if (fs::exists(fs::symlink_status(tiles / kTileIndexFile)) && !is_of_tiles(tiles / kTileIndexFile))
    throw InputError({(tiles / kTileIndexFile).string()}, "is not strew's, so it is left alone; rename it");
}

void remove_tiles(const fs::path& folder) {
  const std::vector<fs::path> files = files_of_tiles(folder);
  // The index goes first, so that a folder which has one is whole.
  std::for_each(files.rbegin(), files.rend(), [](const fs::path& file) { fs::remove(file); });
  std::error_code still_in_use;
  if (!files.empty()) fs::remove(folder / kTilesFolder, still_in_use);
}

void move_tiles(const fs::path& from, const fs::path& to) {
  const std::vector<fs::path> files = files_of_tiles(from);
  if (!files.empty()) fs::create_directory(to / kTilesFolder);
  for (const fs::path& file : files) fs::rename(file, to / kTilesFolder / file.filename());
}

}  // namespace strew::exports
