#include "src/write/export/tile_index.hpp"

#include <fmt/ranges.h>

#include "host/base/version.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/tile_folder.hpp"

namespace strew::exports {

void write_tile_index(const Source& whole, const ExportPlan& plan, std::span<const WrittenTile> tiles,
                      const std::filesystem::path& path) {
  const model::Scene& scene = *whole.scene;
  const TileGrid grid{plan.tile.value_or(0)};
  const auto listed = [](model::Point3 at) { return fmt::format("[{}, {}, {}]", at.x, at.y, at.z); };
  std::vector<std::string> layers;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (plan.layers[i]) layers.push_back(json_string(scene.layers[i].name));
  }

  TextFile file(path);
  file.print("{}{},\n  \"size\": {},\n  \"origin\": {},\n", kTileIndexStart, kFormat, grid.side, listed(whole.origin));
  for (const Format& format : plan.formats) {
    if (format.has_any(Format::kStatedOrigin))
      file.print("  \"{}_origin\": {},\n", format.name, listed(plan.origin.value_or(model::Point3())));
  }
  file.print("  \"units\": {},\n  \"crs\": {},\n  \"layers\": [{}],\n", json_string(scene.units),
             scene.crs.empty() ? "null" : json_string(scene.crs), fmt::join(layers, ", "));
  if (plan.scene) file.print("  \"scene\": {},\n", *plan.scene);
  file.append("  \"tiles\": [");
  file.print_each(tiles.size(), ",", [&](Text& text, std::size_t i) {
    const auto& [tile, count, formats] = tiles[i];
    const auto [low, high] = grid.bounds_of(tile);
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format& format : formats)
      names.push_back(fmt::format(R"("{}": "{}")", format.name, tile_file(format.file, tile)));
    print(text, "\n    ");
    print(text, R"({{"column": {}, "row": {}, "bounds": [{}, {}, {}, {}], "count": {}, "files": {{{}}}}})", tile.column,
          tile.row, low.x, low.y, high.x, high.y, count, fmt::join(names, ", "));
  });
  file.append("\n  ]\n}\n");
  file.close();
}

}  // namespace strew::exports
