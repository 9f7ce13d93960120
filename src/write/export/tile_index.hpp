// tiles/index.json. docs/tiles.md gives its keys.
#pragma once

#include "src/write/export/export_plan.hpp"
#include "src/write/export/tile_grid.hpp"

namespace strew::exports {

struct WrittenTile {
  Tile tile;
  std::uint64_t count = 0;
  std::vector<Format> formats;
};

void write_tile_index(const Source& whole, const ExportPlan& plan, std::span<const WrittenTile> tiles,
                      const std::filesystem::path& path);

}  // namespace strew::exports
