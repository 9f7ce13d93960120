#include "src/write/export/exporter.hpp"

#include <fmt/format.h>

#include "host/model/origin.hpp"
#include "host/model/units.hpp"
#include "kernels/core/cancel_gate.hpp"
#include "src/write/export/chosen_rows.hpp"
#include "src/write/export/tile_folder.hpp"
#include "src/write/export/tile_index.hpp"

namespace strew::exports {
namespace {

namespace fs = std::filesystem;

/// A name for a temporary file or folder. What a killed export left there is removed first.
class Temporary {
 public:
  explicit Temporary(fs::path path) : path_(std::move(path)) { fs::remove_all(path_); }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;

  ~Temporary() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void write_in_format(Source source, const ExportPlan& plan, const Format& format, const fs::path& path) {
  if (format.has_any(Format::kStatedOrigin)) source.origin = plan.origin.value_or(model::Point3());
  source.with_ground = plan.ground && format.has_any(Format::kGround);
  format.write(source, path);
}

std::vector<fs::path> write_files(const Source& source, const ExportPlan& plan, const std::function<void()>& check) {
  std::vector<fs::path> written;
  for (const Format& format : plan.formats) {
    const auto write = [&](const fs::path& path) { write_in_format(source, plan, format, path); };
    const fs::path& path = written.emplace_back(source.written_in / format.file);
    // A run's staging folder is itself put in place only once it is whole.
    source.written_in == source.destination ? write_whole(path, write, check) : write(path);
  }
  return written;
}

/// Writes all the tiles and their index into `folder`, and returns the files' names.
std::vector<fs::path> write_tiles(const Source& whole, const ExportPlan& plan, const ChosenRows& chosen,
                                  const fs::path& folder) {
  fs::create_directory(folder);
  std::vector<fs::path> names;
  std::vector<WrittenTile> written;
  for (const Tile tile : chosen.tiles()) {
    if (CancelGate* gate = CancelGate::current()) gate->wait();
    const files::RowFile rows = chosen.rows_in(tile);
    Source source = whole;
    source.rows = &rows;
    source.tile = TileGrid{plan.tile.value_or(0)}.bounds_of(tile);
    written.push_back({tile, rows.size(), {}});
    for (const Format& format : plan.formats) {
      if (rows.size() == 0 && !format.has_any(Format::kGround)) continue;
      write_in_format(source, plan, format, folder / names.emplace_back(tile_file(format.file, tile)));
      written.back().formats.push_back(format);
    }
  }
  write_tile_index(whole, plan, written, folder / names.emplace_back(kTileIndexFile));
  return names;
}

/// Goes by the zones, which spares a pass over the rows.
void warn_if_far_from_origin(const Source& whole, const ExportPlan& plan) {
  constexpr double kFarInMetres = 1 << 17;  // From here on floats step by over a centimetre.
  if (std::ranges::none_of(plan.formats, [](const Format& format) { return format.has_any(Format::kOrigin); })) return;
  const model::Scene& scene = *whole.scene;
  model::Bounds zones;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (!plan.layers[i]) continue;
    for (const std::size_t area : scene.layers[i].areas) zones.add(scene.areas[area].outline);
    if (scene.layers[i].areas.empty()) zones.add(scene.layers[i].point_bounds());
  }
  const auto [low, high] = whole.window ? zones.cut_to(*whole.window) : zones;
  const auto [x, y, z] = whole.origin;
  const double metres = std::max({x - low.x, high.x - x, y - low.y, high.y - y}) * model::metres_per_unit(scene.units);
  if (metres < kFarInMetres) return;
  whole.workspace->warnings.push_back(fmt::format(
      "objects may lie {:.0f} km from the origin ({}, {}, {}), where 32-bit floats step by {:.2g} m; give a "
      "nearer --origin",
      metres / 1000, x, y, z, std::ldexp(1.0, std::ilogb(metres) - 23)));
}

/// Each tile would give the same warning again.
void drop_repeats(std::vector<std::string>& warnings) {
  std::set<std::string> seen;
  std::erase_if(warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
}

}  // namespace

void write_whole(const fs::path& path, const WriteFile& write, const std::function<void()>& check) {
  const Temporary unfinished(path.parent_path() / kUnfinishedFile);
  write(unfinished.path());
  check();
  fs::rename(unfinished.path(), path);
}

std::vector<fs::path> write_exports(Source whole, const ExportPlan& plan, const std::function<void()>& check) {
  if (plan.formats.empty()) return {};
  whole.origin = plan.origin ? *plan.origin : model::origin_of(*whole.scene);
  if (plan.tile) check_room_for_tiles(whole.written_in);
  warn_if_far_from_origin(whole, plan);
  const Temporary scratch(whole.written_in / kScratchFolder);
  std::error_code error;
  fs::create_directory(scratch.path(), error);
  if (error) throw std::system_error(error, "cannot write in " + whole.written_in.string());
  if (!plan.tile && plan.takes_all_rows()) return write_files(whole, plan, check);

  const ChosenRows chosen(whole, plan, scratch.path() / "rows");
  if (!plan.tile) {
    const files::RowFile rows = chosen.rows_in({});
    Source source = whole;
    source.rows = &rows;
    return write_files(source, plan, check);
  }
  std::vector<fs::path> written = write_tiles(whole, plan, chosen, scratch.path() / kTilesFolder);
  check();
  remove_tiles(whole.written_in);
  move_tiles(scratch.path(), whole.written_in);
  for (fs::path& path : written) path = whole.written_in / kTilesFolder / path;
  drop_repeats(whole.workspace->warnings);
  return written;
}

}  // namespace strew::exports
