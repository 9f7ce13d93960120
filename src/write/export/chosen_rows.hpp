#pragma once

#include <map>

#include "src/write/export/export_plan.hpp"
#include "src/write/export/tile_grid.hpp"

namespace strew::exports {

/// The rows that an export asks for, sorted by tile into a temporary file. That takes two passes over the rows, and
/// memory that does not grow with them. In an export with no tiles, all are in the tile (0, 0).
class ChosenRows {
 public:
  /// Throws InputError if there are too many tiles.
  ChosenRows(const Source& whole, const ExportPlan& plan, const std::filesystem::path& temporary);

  /// Those that have rows or ground, by column and then by row.
  std::vector<Tile> tiles() const;

  /// In the order that they had. The rows of one scene have no field `scene`.
  files::RowFile rows_in(Tile tile) const;

 private:
  struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t size = 0;
    std::uint64_t written = 0;  // Bytes.
    std::string pending;
  };

  Stretch& stretch_of(Tile tile);
  void add_tiles_over(const model::Bounds& ground);
  void for_each_row(const std::function<void(Stretch&, const files::RowChunk&, std::size_t)>& visit);
  void write(const std::filesystem::path& path);

  const files::RowFile* all_;
  const ExportPlan* plan_;
  std::optional<TileGrid> grid_;
  bool with_scenes_;
  std::map<Tile, Stretch> stretches_;
  std::shared_ptr<const files::InputFile> file_;
};

}  // namespace strew::exports
