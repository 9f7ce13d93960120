#include "src/read/rasters/raster_reader.hpp"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "kernels/core/parallel.hpp"
#include "kernels/geometry/position.hpp"
#include "src/keys/read.hpp"
#include "src/read/rasters/height_units.hpp"
#include "src/read/rasters/pixel_maps.hpp"
#include "src/read/rasters/raster_files.hpp"

namespace strew::scene {
namespace {

/// How closely, in metres, a raster in another system is followed. On a slope of 45 degrees, heights are as close.
constexpr double kMapTolerance = 5e-5;

/// Pieces of a mask that are read to learn whether it has only 0 and 1: all, or of a vast one, a few.
constexpr std::size_t kMaxPiecesRead = 1 << 13;
constexpr std::size_t kPiecesSampled = 64;

void warn_about(const RasterFile& file, const Reading& reading, const std::string& text) {
  reading.provenance->warn(file.where, file.name + " " + text);
}

/// Relates a raster's system to the scene's. A raster with an `extent` lies where that says, whatever system it names.
void relate_to_scene(const RasterFile& file, const Value& options, const Reading& reading, gdal::RasterData& data) {
  if (data.system.empty()) return;
  const gdal::Reader& reader = gdal::reader();
  ask_about(file.where, file.name, [&] { reader.relate(data, options.option("extent") ? "" : reading.scene->crs); });
}

/// Georeferences a raster. If it covers much of the globe, only the part near the layers is kept.
void place_on_map(const RasterFile& file, const Reading& reading, gdal::RasterData& data, model::Raster& raster) {
  const double tolerance = reading.metres(kMapTolerance);
  if (ask_about(file.where, file.name, [&] { return georeference(data, tolerance, raster); })) return;
  const model::Bounds near = reading.whereabouts();
  if (near.empty()) file.fail("covers more than the scene's crs can show; give each layer a `zone`");
  if (!georeference_within(near, data, tolerance, raster))
    file.fail("cannot be followed in the scene's crs over all of the layers' zones; reproject it");
}

/// Leaves the pixels in `data`, which it may crop.
model::Raster place_raster(const RasterFile& file, const Value& options, const model::Bounds& otherwise,
                           const Reading& reading, gdal::RasterData& data) {
  const std::optional<Value> extent = options.option("extent");
  reading.note_raster_inputs(data.files, file.where);
  for (const std::string& warning : extent ? std::vector<std::string>() : data.warnings)  // They are of its place.
    reading.provenance->warn(file.where, file.name + ": " + warning);
  if (!extent && !data.georeferenced && otherwise.empty())
    file.fail("is not georeferenced; give it `extent: [xmin, ymin, xmax, ymax]`");
  model::Raster raster{.map = {}, .outline = {}, .columns = data.columns, .rows = data.rows, .values = {}};
  if (extent || !data.georeferenced) {
    const model::Bounds stretched = extent ? keys::read_rect(*extent) : otherwise;
    ask_about(file.where, file.name, [&] { stretch_over(stretched, raster); });
  } else {
    place_on_map(file, reading, data, raster);
  }
  return raster;
}

void give_pixels(model::Raster& raster, Pixels pixels) {
  if (raster.all().size() > model::max_pixels_held()) {
    raster.source = std::move(pixels);
  } else {
    raster.values = read_pixels(*pixels, raster.all());
  }
}

/// The range of the values in a rectangle of pixels, widened to take in 0.
model::Range<float> range_in(const model::PixelSource& source, const model::PixelRect& part) {
  model::Range<float> range;
  for (const float value : read_pixels(source, part)) range = {std::min(range.min, value), std::max(range.max, value)};
  return range;
}

bool is_too_large_to_hold(const gdal::RasterData& data) {
  return std::uint64_t{data.columns} * data.rows > model::max_pixels_held();
}

/// The range of the values in all of a small raster, or in the middle of a large one.
model::Range<float> range_of(const RasterFile& file, const gdal::RasterData& data, const Conversion& conversion) {
  const model::PixelRect all{0, 0, data.columns, data.rows};
  return range_in(*converted(data.pixels, conversion, file.where, file.name),
                  is_too_large_to_hold(data) ? overlap_of(all, {data.columns / 2, data.rows / 2, 64, 64}) : all);
}

/// The raster's pieces are tried in a scattered order, so that a wide blank border does not delay the answer.
bool has_sample_over_one(const RasterFile& file, const gdal::RasterData& data) {
  const Pixels source = converted(data.pixels, {}, file.where, file.name);
  const model::PieceSize size = source->piece();
  const std::size_t across = (data.columns + size.columns - 1) / size.columns;
  const std::size_t pieces = across * ((data.rows + size.rows - 1) / size.rows);
  std::size_t stride = pieces * 382 / 1000;
  while (std::gcd(stride, pieces) != 1) ++stride;
  for (std::size_t i = 1; i <= pieces; ++i) {
    if (pieces > kMaxPiecesRead && i > kPiecesSampled) {
      file.fail(
          "seems to hold only 0 and 1, and is past the limit of 2^33 pixels that "
          "are read to be sure; save it with NBITS=1, or give it a scale");
    }
    const std::size_t piece = i * stride % pieces;
    const model::PixelRect part{static_cast<std::uint32_t>(piece % across) * size.columns,
                                static_cast<std::uint32_t>(piece / across) * size.rows, size.columns, size.rows};
    if (range_in(*source, overlap_of(part, {0, 0, data.columns, data.rows})).max > 1) return true;
  }
  return false;
}

void warn_of_colours(const RasterFile& file, const gdal::RasterData& data, const Reading& reading) {
  if (data.has_unused_colours)
    warn_about(file, reading,
               "has a palette of colours, and was read by their numbers; save it in greys if that is wrong");
}

/// A raster's unit of height, in the scene's units: that of its vertical system, or else its band, or else its x and y.
double unit_of_heights(const RasterFile& file, const gdal::RasterData& data, const Reading& reading) {
  double metres = data.metres_per_height > 0 ? data.metres_per_height : metres_in_unit(data.unit).value_or(0);
  if (metres == 0 && !data.unit.empty() && data.unit != "unknown" && data.unit != "unspecified")
    warn_about(file, reading,
               fmt::format("has the unknown unit '{:.40}', so its heights are taken as if it had none", data.unit));
  if (metres == 0) metres = data.metres_per_unit;
  const double unit = metres > 0 ? reading.metres(metres) : 1;
  return std::abs(unit - 1) < 1e-5 ? 1 : unit;  // As in plan, a US survey foot is a foot.
}

Conversion to_heights(const RasterFile& file, const Value& surface, const Reading& reading, gdal::RasterData& data) {
  relate_to_scene(file, surface, reading, data);
  warn_of_colours(file, data, reading);
  Conversion conversion{.greys = data.greys, .max = rules::kLargestCoordinate};
  if (const std::optional<Value> z = surface.find("z")) {
    constexpr float kOvershoot = 0.05F;  // Resampling leaves some.
    const model::Range<float> range = data.is_float ? range_of(file, data, conversion) : model::Range<float>();
    if (data.is_float ? range.min < -kOvershoot || range.max > 1 + kOvershoot : data.full_scale == 0) {
      z->fail("goes with 8- and 16-bit unsigned samples and floats from 0 to 1, and " + file.name +
              " holds heights as they are");
    }
    const model::Range<double> heights = keys::read(*z, keys::kHeights);
    conversion.scale = (heights.max - heights.min) / (data.is_float ? 1 : data.full_scale);
    conversion.offset = heights.min;
  } else {
    if (data.full_scale > 0 && !data.georeferenced)
      file.fail("holds grey levels; give it `z: [low, high]`, the heights of black and white");
    const double unit = unit_of_heights(file, data, reading) * (data.is_depth ? -1 : 1);
    conversion.scale = data.scale * unit;
    conversion.offset = data.offset * unit;
  }
  if (data.full_scale > 0 && data.full_scale <= 255) {
    warn_about(
        file, reading,
        fmt::format(
            "is 8-bit, so its heights go in steps of {:.3g} {}: slopes come out as terraces; save it with 16 bits",
            std::abs(conversion.scale), reading.scene->units));
  }
  return conversion;
}

/// With no `range`, unsigned samples are shares of their largest value; but if all are 0 or 1, they mean no and yes.
Conversion to_shares(const RasterFile& file, const Value& mask, const gdal::RasterData& data, const Reading& reading) {
  if (const std::optional<Value> range = mask.option("range")) {
    const std::vector<double> ends = keys::read(*range, keys::kMaskRange);
    const double none = ends[0];
    const double width = ends[1] - none;
    if (width == 0) range->fail("needs two different values");
    return {data.greys, data.scale / width, (data.offset - none) / width};
  }
  const bool stated = data.scale != 1 || data.full_scale == 0 ||
                      (data.greys.empty() && (data.full_scale == 1 || !has_sample_over_one(file, data)));
  Conversion conversion{data.greys, stated ? data.scale : 1 / data.full_scale, stated ? data.offset : 0};
  // The middle of a large mask cannot show it too faint, but may look like percentages.
  const double max = static_cast<double>(range_of(file, data, conversion).max);
  const double sample = std::round(max / conversion.scale);
  if (!stated && sample <= 100 && sample >= (is_too_large_to_hold(data) ? 50 : 2)) {
    warn_about(file, reading,
               fmt::format("goes up to only {} of {}, so as a mask it reaches {:.3g}; if it holds percentages, give it "
                           "`range: [0, 100]`",
                           sample, data.full_scale, max));
  } else if (max > 1.001 || (max < 0.005 && !is_too_large_to_hold(data))) {
    warn_about(
        file, reading,
        fmt::format("reaches {:.3g} as a mask, where 1 is full density; give it a `range`: its values for 0 and 1",
                    max));
  }
  return conversion;
}

/// The file of a class raster or a mask. `value` is a path, or a map with the keys of `Def`.
template <typename Def>
RasterFile one_file_of(const Value& value, const Reading& reading) {
  if (value.is_map()) keys::check_keys<Def>(value);
  const std::optional<Value> file = value.is_map() ? value.find("file") : value;
  if (!file) value.fail("needs a `file`");
  return raster_file_of(*file, reading);
}

}  // namespace

model::Raster read_heightmap(const Value& surface, const Reading& reading) {
  const Value named = surface.one_of({"heightmap"}).value_or(surface);
  const std::vector<RasterFile> tiles = raster_files_of(named, reading);
  const auto convert = [&](const RasterFile& file, gdal::RasterData& data) {
    return to_heights(file, surface, reading, data);
  };
  gdal::RasterData data =
      tiles.size() > 1 ? open_tiles(tiles, surface, reading, convert) : open_raster(tiles[0], surface, reading);
  const RasterFile file =
      tiles.size() > 1 ? RasterFile{named.where(), "the mosaic that starts with " + tiles[0].name, ""} : tiles[0];
  if (tiles.size() == 1) data.pixels = converted(data.pixels, convert(file, data), file.where, file.name);
  if (keys::says(surface, "voids", def::Voids::kFill))
    data.pixels = with_voids_filled(data.pixels, {0, 0, data.columns, data.rows});
  model::Raster raster = place_raster(file, surface, {}, reading, data);
  give_pixels(raster, data.pixels);
  if (!raster.is_large() && std::ranges::all_of(raster.values, [](float value) { return std::isnan(value); }))
    file.fail("has no data in any pixel");
  return raster;
}

model::Raster read_classes(const Value& classes, const model::Bounds& otherwise, const Reading& reading) {
  const RasterFile file = one_file_of<def::Classes>(classes, reading);
  gdal::RasterData data = open_raster(file, classes, reading);
  relate_to_scene(file, classes, reading, data);
  model::Raster raster = place_raster(file, classes, otherwise, reading, data);
  give_pixels(raster, converted(data.pixels, {}, file.where, file.name));
  return raster;
}

model::Raster read_mask(const Value& mask, const model::Bounds& otherwise, const Reading& reading) {
  const RasterFile file = one_file_of<def::Mask>(mask, reading);
  gdal::RasterData data = open_raster(file, mask, reading);
  relate_to_scene(file, mask, reading, data);
  warn_of_colours(file, data, reading);
  // What its samples mean goes by the whole file, and not by the part that is kept.
  const gdal::RasterData whole = data;
  model::Raster raster = place_raster(file, mask, otherwise, reading, data);
  Conversion conversion = to_shares(file, mask, whole, reading);
  conversion.to_share = true;
  give_pixels(raster, converted(data.pixels, std::move(conversion), file.where, file.name));
  return raster;
}

model::Raster read_values(const Value& name, const Value& options, const model::Bounds& otherwise,
                          const Reading& reading) {
  const RasterFile file = raster_file_of(name, reading);
  gdal::RasterData data = open_raster(file, options, reading);
  relate_to_scene(file, options, reading, data);
  warn_of_colours(file, data, reading);
  model::Raster raster = place_raster(file, options, otherwise, reading, data);
  Conversion conversion{.greys = data.greys, .scale = data.scale, .offset = data.offset, .max = keys::kFieldValue.max};
  give_pixels(raster, converted(data.pixels, std::move(conversion), file.where, file.name));
  return raster;
}

model::Range<double> range_of_values(const model::Raster& raster) {
  model::Range<double> all{model::kUnlimited, -model::kUnlimited};
  std::mutex mutex;
  const auto take_in = [&](const std::vector<float>& values) {
    model::Range<float> own{std::numeric_limits<float>::infinity(), -std::numeric_limits<float>::infinity()};
    for (const float value : values) own = {std::min(own.min, value), std::max(own.max, value)};  // NaN never wins.
    const std::scoped_lock lock(mutex);
    all = {std::min(all.min, static_cast<double>(own.min)), std::max(all.max, static_cast<double>(own.max))};
  };
  take_in(raster.values);
  if (!raster.is_large()) return all;
  const std::vector<model::PixelRect> pieces = pieces_of(raster.all(), raster.source->piece());
  parallel_chunks(pieces.size(), 1,
                  [&](std::size_t piece, std::size_t /*end*/) { take_in(read_pixels(*raster.source, pieces[piece])); });
  return all;
}

}  // namespace strew::scene
