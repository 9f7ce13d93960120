#include "src/read/rasters/raster_files.hpp"

#include <fmt/format.h>

#include "src/files/file_io.hpp"
#include "src/files/words.hpp"
#include "src/keys/values.hpp"

namespace strew::scene {
namespace {

constexpr std::uint32_t kMaxPixelsAcross = 1 << 24;
constexpr std::size_t kMaxTiles = 10'000;

/// How far, in pixels, a tile's corners may lie off the grid of the first tile.
constexpr double kOffGrid = 0.01;

std::string extension_of(const std::filesystem::path& path) { return files::lower_case(path.extension().string()); }

/// What lies beside rasters, and is left out of a pattern's matches.
constexpr std::array<std::string_view, 11> kSidecars{".xml", ".aux", ".ovr", ".msk", ".prj", ".hdr",
                                                     ".stx", ".tfw", ".pgw", ".wld", ".md5"};

gdal::RasterData open_raw(const RasterFile& file, const Value& options, const Reading& reading) {
  const bool floats = extension_of(file.path) == ".r32";
  const std::uint64_t sample = floats ? 4 : 2;
  const std::uint64_t bytes = files::InputFile(file.path, file.where).size();
  gdal::RasterData data{.pixels = {}, .full_scale = floats ? 0.0 : 65535, .is_float = floats, .files = {file.path}};
  data.columns = data.rows =
      static_cast<std::uint32_t>(std::sqrt(static_cast<double>(bytes) / static_cast<double>(sample)));
  if (const std::optional<Value> size = options.option("size")) {
    const std::vector<std::uint64_t> sides = keys::read(*size, keys::kRasterSize);
    data.columns = static_cast<std::uint32_t>(sides[0]);
    data.rows = static_cast<std::uint32_t>(sides[1]);
  }
  if (bytes == 0 || bytes != sample * data.columns * data.rows) {
    file.fail(fmt::format(
        "has {} bytes, which is not {} x {} samples of {} bits; it is truncated, or needs `size: [columns, rows]`",
        bytes, data.columns, data.rows, 8 * sample));
  }
  if (const std::optional<Value> extent = options.option("extent"); extent && !options.option("size")) {
    const model::Bounds box = keys::read_rect(*extent);
    if (std::abs((box.high.x - box.low.x) / (box.high.y - box.low.y) - 1) > 0.01) {
      reading.provenance->warn(file.where, fmt::format("{} was read as {} x {} samples, though its extent is not "
                                                       "square; if that is wrong, give it `size: [columns, rows]`",
                                                       file.name, data.columns, data.rows));
    }
  }
  data.pixels = raw_pixels(file.path, data.columns, floats);
  return data;
}

gdal::RasterData open_array(const RasterFile& file, const Reading& reading) {
  const def::RasterView* array = reading.given->rasters.find(file.name);
  if (array == nullptr) file.fail("was an array in the program that made this scene; name a file");
  reading.provenance->note_input(std::filesystem::path(reading.scene->folder) / file.name, bytes_of(array->values));
  return {.columns = array->columns,
          .rows = static_cast<std::uint32_t>(array->values.size() / array->columns),
          .pixels = array_pixels(*array),
          .full_scale = array->full_scale,
          .is_float = array->full_scale == 0,
          .georeferenced = array->placement.has_value(),
          .placement = array->placement.value_or(std::array<double, 6>{}),
          .system = array->placement ? array->crs : "",
          .unit = array->unit,
          .is_depth = array->is_depth};
}

gdal::RasterSource raster_source_of(const RasterFile& file, const Value& options) {
  const std::optional<Value> band = options.option("band");
  const std::optional<Value> variable = options.option("variable");
  return {file.path, variable ? variable->text() : "", band ? static_cast<int>(keys::read(*band, keys::kBand)) : 0};
}

gdal::RasterData open_through_gdal(const RasterFile& file, const gdal::RasterSource& source) {
  const gdal::Reader& reader = gdal::reader();
  return ask_about(file.where, file.name, [&] { return reader.read_raster(source); });
}

void check_size(const RasterFile& file, double columns, double rows) {
  if (std::max(columns, rows) > kMaxPixelsAcross)
    file.fail(fmt::format("has {} x {} pixels, and the limit is {} each way", columns, rows, kMaxPixelsAcross));
}

/// The position of a tile's first pixel on the grid of the first tile.
model::Point place_on_grid(const RasterFile& file, const gdal::RasterData& tile, const RasterFile& first_file,
                           const gdal::RasterData& first) {
  const auto system_of = [&](const gdal::RasterData& data) {
    return data.system.empty()
               ? ""
               : ask_about(file.where, file.name, [&] { return gdal::reader().crs_named(data.system).name; });
  };
  if (!tile.georeferenced) file.fail("is not georeferenced, so it has no place among the tiles");
  if (tile.system != first.system && system_of(tile) != system_of(first))
    file.fail("is in another coordinate system than " + first_file.name + "; warp the tiles to one");
  const std::array<double, 6>& grid = first.placement;
  const double area = grid[1] * grid[5] - grid[2] * grid[4];
  const auto on_grid = [&](double column, double row) {
    const std::array<double, 6>& own = tile.placement;
    const double x = own[0] - grid[0] + column * own[1] + row * own[2];
    const double y = own[3] - grid[3] + column * own[4] + row * own[5];
    return model::Point{(x * grid[5] - y * grid[2]) / area - column, (y * grid[1] - x * grid[4]) / area - row};
  };
  const model::Point place{std::round(on_grid(0, 0).x), std::round(on_grid(0, 0).y)};
  for (const model::Point corner : {on_grid(0, 0), on_grid(tile.columns, 0), on_grid(0, tile.rows)}) {
    if (!(std::abs(corner.x - place.x) + std::abs(corner.y - place.y) <= kOffGrid))
      file.fail("has pixels of another size than " + first_file.name + ", or off its grid; warp the tiles to one grid");
  }
  return place;
}

}  // namespace

bool RasterFile::is_raw() const {
  const std::string extension = extension_of(name);
  return extension == ".r16" || extension == ".raw" || extension == ".r32";
}

RasterFile raster_file_of(const Value& name, const Reading& reading) {
  return {name.where(), name.text(), reading.given->rasters.is_named_by(name.text()) ? "" : existing_path(name)};
}

std::vector<RasterFile> raster_files_of(const Value& value, const Reading& reading) {
  std::vector<RasterFile> found;
  for (const Value& item : value.one_or_more()) {
    if (!is_pattern(item)) {
      found.push_back(raster_file_of(item, reading));
      continue;
    }
    const std::vector<std::string> paths = paths_matching(item, kSidecars);
    if (paths.empty()) throw InputError(item.where(), "no file matches " + item.path().string());
    for (const std::string& path : paths)
      found.push_back({item.where(), std::filesystem::path(path).filename().string(), path});
  }
  if (found.empty()) value.fail("lists no file");
  if (found.size() > kMaxTiles) value.fail("has more than the limit of 10,000 tiles");
  return found;
}

gdal::RasterData open_raster(const RasterFile& file, const Value& options, const Reading& reading) {
  const bool is_gdals = !file.path.empty() && !file.is_raw();
  if (const std::optional<Value> variable = options.option("variable"); variable && !is_gdals)
    variable->fail("does not apply to " + file.name);
  gdal::RasterData data = is_gdals            ? open_through_gdal(file, raster_source_of(file, options))
                          : file.path.empty() ? open_array(file, reading)
                                              : open_raw(file, options, reading);
  check_size(file, data.columns, data.rows);
  return data;
}

gdal::RasterData open_tiles(const std::vector<RasterFile>& tiles, const Value& options, const Reading& reading,
                            const std::function<Conversion(const RasterFile&, gdal::RasterData&)>& convert) {
  gdal::RasterData whole;
  std::vector<Tile> opened;
  std::vector<model::Point> places;
  std::vector<std::string> paths;
  model::Bounds all;
  for (const RasterFile& file : tiles) {
    gdal::RasterData data = open_raster(file, options, reading);
    const Conversion conversion = convert(file, data);
    if (opened.empty()) whole = data;
    const model::Point place = places.emplace_back(place_on_grid(file, data, tiles[0], whole));
    all.add(model::Ring{place, {place.x + data.columns, place.y + data.rows}});
    check_size({file.where, file.name + ", with the tiles before it,", ""}, all.high.x - all.low.x,
               all.high.y - all.low.y);
    std::ranges::copy(data.files, std::back_inserter(paths));
    // Files are opened again when they are needed, since a process may hold only so many.
    opened.push_back({{0, 0, data.columns, data.rows},
                      [file, conversion, source = raster_source_of(file, options),
                       kept = file.path.empty() ? data.pixels : nullptr] {
                        return converted(kept ? kept : open_through_gdal(file, source).pixels, conversion, file.where,
                                         file.name);
                      }});
  }
  for (std::size_t i = 0; i < opened.size(); ++i) {
    opened[i].place.column = static_cast<std::uint32_t>(places[i].x - all.low.x);
    opened[i].place.row = static_cast<std::uint32_t>(places[i].y - all.low.y);
  }
  whole.pixels = mosaic_of(std::move(opened));
  whole.files = std::move(paths);
  reframe(whole, all);
  return whole;
}

void reframe(gdal::RasterData& data, const model::Bounds& pixels) {
  std::array<double, 6>& grid = data.placement;
  grid[0] += pixels.low.x * grid[1] + pixels.low.y * grid[2];
  grid[3] += pixels.low.x * grid[4] + pixels.low.y * grid[5];
  data.columns = static_cast<std::uint32_t>(pixels.high.x - pixels.low.x);
  data.rows = static_cast<std::uint32_t>(pixels.high.y - pixels.low.y);
}

model::Bounds own_bounds_of(const gdal::RasterData& data) {
  const std::array<double, 6>& to = data.placement;
  model::Bounds bounds;
  for (const model::Point pixel : model::Bounds{{}, {1.0 * data.columns, 1.0 * data.rows}}.ring())
    bounds.add(model::Point{to[0] + pixel.x * to[1] + pixel.y * to[2], to[3] + pixel.x * to[4] + pixel.y * to[5]});
  return bounds;
}

}  // namespace strew::scene
