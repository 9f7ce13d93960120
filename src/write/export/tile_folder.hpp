// The folder `tiles` of an output folder. Files of the user's in it, such as an engine's import settings, are kept.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "src/write/export/tile_grid.hpp"

namespace strew::exports {

constexpr std::string_view kTilesFolder = "tiles";
constexpr std::string_view kTileIndexFile = "index.json";

/// How an index starts, which tells it from a user's file of that name.
constexpr std::string_view kTileIndexStart = "{\n  \"strew\": ";

/// The name of a tile's file in the format whose whole file is `file`.
std::string tile_file(std::string_view file, Tile tile);

/// True for a tile or an index of strew's, in a folder of tiles.
bool is_of_tiles(const std::filesystem::path& file);

/// Throws InputError if something of the user's stands where `folder` would get its tiles.
void check_room_for_tiles(const std::filesystem::path& folder);

void remove_tiles(const std::filesystem::path& folder);

/// Adds the tiles of one output folder to another, the index last. A move that was cut short can be made again.
void move_tiles(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace strew::exports
