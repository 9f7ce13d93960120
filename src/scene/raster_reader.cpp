#include "src/scene/raster_reader.hpp"

#include <fmt/core.h>

#include <numeric>

#include "host/units.hpp"
#include "kernels/rules/position.hpp"
#include "src/files/words.hpp"
#include "src/scene/pixel_maps.hpp"
#include "src/scene/quantities.hpp"
#include "src/scene/raw_samples.hpp"

namespace strew::scene {
namespace {

/// In metres: how closely a raster in another system is followed. On a slope of 45 degrees, heights are as close.
constexpr double kMapTolerance = 5e-5;

constexpr std::uint32_t kMostPixelsAcross = 1 << 24;

/// Pieces of a mask that are read to learn whether it has only 0 and 1: all, or of a vast one, a few.
constexpr std::size_t kMostPiecesRead = 1 << 13;
constexpr std::size_t kPiecesSampled = 64;

gdal::RasterData read_raw(const Value& map, const Value& file, const Reading& reading) {
  const std::uint64_t bytes = files::InputFile(file.path(), file.where()).size();
  gdal::RasterData data{.pixels = {}, .full_scale = 65535, .files = {file.path().string()}};
  data.columns = data.rows = static_cast<std::uint32_t>(std::sqrt(static_cast<double>(bytes) / 2));
  if (const std::optional<Value> size = map.option("size")) {
    const std::vector<Value> sides = size->tuple(2, "[columns, rows]");
    data.columns = static_cast<std::uint32_t>(read_whole_between(sides[0], 1, 1 << 30));
    data.rows = static_cast<std::uint32_t>(read_whole_between(sides[1], 1, 1 << 30));
  }
  if (bytes == 0 || bytes != std::uint64_t{2} * data.columns * data.rows) {
    throw InputError(file.where(),
                     fmt::format("{} has {} bytes, which is not {} x {} samples of 16 bits; it is truncated, or needs "
                                 "`size: [columns, rows]`",
                                 file.text(), bytes, data.columns, data.rows));
  }
  if (const std::optional<Value> extent = map.option("extent"); extent && !map.option("size")) {
    const model::Bounds box = read_rect(*extent);
    if (std::abs((box.high.x - box.low.x) / (box.high.y - box.low.y) - 1) > 0.01) {
      reading.provenance->warn(file.where(), fmt::format("{} was read as {} x {} samples, though its extent is not "
                                                         "square; if that is wrong, give it `size: [columns, rows]`",
                                                         file.text(), data.columns, data.rows));
    }
  }
  data.pixels = std::make_shared<RawSamples>(file.path(), data.columns);
  return data;
}

class ArrayPixels final : public model::PixelSource {
 public:
  explicit ArrayPixels(GivenArray array) : array_(std::move(array)) {}

  void read(const model::PixelRect& part, std::span<float> into) const override {
    for (std::uint32_t row = part.row; row < part.row + part.rows; ++row) {
      std::ranges::copy(array_.values.subspan(std::size_t{row} * array_.columns + part.column, part.columns),
                        &into[part.index_of(part.column, row)]);
    }
  }

 private:
  GivenArray array_;
};

gdal::RasterData read_array(const Value& file, const Reading& reading) {
  const auto array = std::ranges::find(reading.arrays, file.text(), &GivenArray::name);
  if (array == reading.arrays.end()) file.fail("was an array in the program that made this scene; name a file");
  reading.provenance->note_input(file.path(),
                                 {reinterpret_cast<const char*>(array->values.data()), array->values.size_bytes()});
  return {.columns = array->columns,
          .rows = static_cast<std::uint32_t>(array->values.size() / array->columns),
          .pixels = std::make_shared<ArrayPixels>(*array),
          .full_scale = array->full_scale};
}

/// Leaves the pixels in `data`.
model::Raster place_raster(const Value& map, const Value& file, const model::Bounds& otherwise, const Reading& reading,
                           gdal::RasterData& data) {
  const std::optional<Value> extent = map.option("extent");
  const std::optional<Value> band = map.option("band");
  if (names_array(file.text())) {
    data = read_array(file, reading);
  } else if (is_raw_heightmap(file)) {
    data = read_raw(map, file, reading);
  } else {
    const std::string path = existing_path(file);
    const int number = band ? static_cast<int>(read_whole_between(*band, 1, 65535)) : 1;
    const gdal::Reader& reader = gdal::reader();
    data = ask_about(file, [&] { return reader.read_raster(path, number, extent ? "" : reading.scene->crs); });
  }
  if (std::max(data.columns, data.rows) > kMostPixelsAcross) {
    throw InputError(file.where(), fmt::format("{} has {} x {} pixels, and the limit is {} each way", file.text(),
                                               data.columns, data.rows, kMostPixelsAcross));
  }
  reading.note_raster_inputs(data.files, file.where());
  if (!extent) reading.warn_of(file, data.warnings);  // They are of its place on the map.
  if (!extent && !data.georeferenced && otherwise.empty())
    throw InputError(file.where(), file.text() + " is not georeferenced; give it `extent: [xmin, ymin, xmax, ymax]`");
  model::Raster raster{.map = {}, .outline = {}, .columns = data.columns, .rows = data.rows, .values = {}};
  const model::Bounds stretched = extent ? read_rect(*extent) : otherwise;
  ask_about(file, [&] {
    extent || !data.georeferenced ? stretch_over(stretched, raster)
                                  : georeference(data, reading.metres(kMapTolerance), raster);
  });
  return raster;
}

/// From stored samples to what they stand for.
struct Conversion {
  std::vector<float> greys;  // Of a palette.
  double scale = 1;
  double offset = 0;
  bool to_share = false;            // From 0 to 1, with no data as 0.
  double most = model::kUnlimited;  // Beyond it lie only marks for no data that the file does not declare.

  float operator()(float value) const {
    if (value >= 0 && value < static_cast<float>(greys.size())) value = greys[static_cast<std::size_t>(value)];
    value = static_cast<float>(static_cast<double>(value) * scale + offset);
    if (to_share) return value > 0 ? std::min(value, 1.0F) : 0;
    return static_cast<double>(std::abs(value)) > most ? std::numeric_limits<float>::quiet_NaN() : value;
  }
};

/// Its failures name the line of the scene, however late they come.
class ConvertedPixels final : public model::PixelSource {
 public:
  ConvertedPixels(const Value& file, const gdal::RasterData& data, Conversion conversion)
      : where_(file.where()), name_(file.text()), stored_(data.pixels), conversion_(std::move(conversion)) {}

  model::PieceSize piece() const override { return stored_->piece(); }

  void read(const model::PixelRect& part, std::span<float> into) const override {
    try {
      stored_->read(part, into);
    } catch (const std::runtime_error& error) {
      throw InputError(where_, name_ + " " + error.what());
    }
    for (float& value : into) value = conversion_(value);
  }

 private:
  Location where_;
  std::string name_;
  std::shared_ptr<const model::PixelSource> stored_;
  Conversion conversion_;
};

void give_pixels(model::Raster& raster, const Value& file, const gdal::RasterData& data, Conversion conversion) {
  raster.source = std::make_shared<ConvertedPixels>(file, data, std::move(conversion));
  if (raster.all().size() > model::most_pixels_held()) return;
  raster.values = read_pixels(*raster.source, raster.all());
  raster.source.reset();
}

float largest_in(const model::PixelSource& source, const model::PixelRect& part) {
  float most = 0;
  for (const float value : read_pixels(source, part)) most = std::max(most, value);
  return most;
}

/// Its pieces are tried in a scattered order, so that a wide blank border does not delay the answer.
bool has_sample_over_one(const Value& file, const gdal::RasterData& data) {
  const ConvertedPixels source(file, data, {});
  const model::PieceSize size = source.piece();
  const std::size_t across = (data.columns + size.columns - 1) / size.columns;
  const std::size_t pieces = across * ((data.rows + size.rows - 1) / size.rows);
  std::size_t stride = pieces * 382 / 1000;
  while (std::gcd(stride, pieces) != 1) ++stride;
  for (std::size_t i = 1; i <= pieces; ++i) {
    if (pieces > kMostPiecesRead && i > kPiecesSampled) {
      throw InputError(file.where(), file.text() +
                                         " seems to hold only 0 and 1, and is past the limit of 2^33 pixels that "
                                         "are read to be sure; save it with NBITS=1, or give it a scale");
    }
    const std::size_t piece = i * stride % pieces;
    const model::PixelRect part{static_cast<std::uint32_t>(piece % across) * size.columns,
                                static_cast<std::uint32_t>(piece / across) * size.rows, size.columns, size.rows};
    if (largest_in(source, overlap_of(part, {0, 0, data.columns, data.rows})) > 1) return true;
  }
  return false;
}

Value file_of(const Value& value, const std::vector<std::string>& keys) {
  if (!value.is_map()) return value;
  value.allow_keys(keys);
  const std::optional<Value> file = value.find("file");
  if (!file) value.fail("needs a `file`");
  return *file;
}

}  // namespace

bool is_raw_heightmap(const Value& file) {
  const std::string extension = files::lower_case(file.path().extension().string());
  return extension == ".r16" || extension == ".raw";
}

model::Raster read_heightmap(const Value& surface, const Reading& reading) {
  const Value file = surface.one_of({"heightmap"}).value_or(surface);
  gdal::RasterData data;
  model::Raster raster = place_raster(surface, file, {}, reading, data);
  const std::optional<Value> z = surface.find("z");
  if (z && data.full_scale == 0)
    z->fail("goes with 8- and 16-bit unsigned samples, and " + file.text() + " holds heights as they are");
  if (!z && data.full_scale > 0 && !data.georeferenced)
    throw InputError(file.where(),
                     file.text() + " holds grey levels; give it `z: [low, high]`, the heights of black and white");
  const double stated = data.metres_per_height > 0 ? reading.metres(data.metres_per_height) : 1;
  const double unit = std::abs(stated - 1) < 1e-5 ? 1 : stated;  // As in plan, a US survey foot is a foot.
  const model::Range<double> range = z ? read_heights(*z) : model::Range<double>();
  const double step = z ? (range.most - range.least) / data.full_scale : data.scale * unit;
  give_pixels(raster, file, data,
              {data.greys, step, z ? range.least : data.offset * unit, false, rules::kLargestCoordinate});
  if (!raster.is_large() && std::ranges::all_of(raster.values, [](float value) { return std::isnan(value); }))
    throw InputError(file.where(), file.text() + " has no data in any pixel");
  if (data.full_scale > 0 && data.full_scale <= 255) {
    reading.provenance->warn(file.where(),
                             fmt::format("{} is 8-bit, so its heights go in steps of {:.3g} {}: slopes come out as "
                                         "terraces; save it with 16 bits",
                                         file.text(), step, reading.scene->units));
  }
  return raster;
}

model::Raster read_classes(const Value& classes, const model::Bounds& otherwise, const Reading& reading) {
  const Value file = file_of(classes, {"file", "names", "extent", "band"});
  gdal::RasterData data;
  model::Raster raster = place_raster(classes, file, otherwise, reading, data);
  give_pixels(raster, file, data, {});
  return raster;
}

model::Raster read_mask(const Value& mask, const model::Bounds& otherwise, const Reading& reading) {
  const Value file = file_of(mask, {"file", "extent", "band"});
  gdal::RasterData data;
  model::Raster raster = place_raster(mask, file, otherwise, reading, data);
  // Whole numbers that are all 0 or 1 mean no and yes.
  const bool stated = data.scale != 1 || data.full_scale == 0 ||
                      (data.greys.empty() && (data.full_scale == 1 || !has_sample_over_one(file, data)));
  const double scale = stated ? data.scale : 1 / data.full_scale;
  const double offset = stated ? data.offset : 0;
  give_pixels(raster, file, data, {data.greys, scale, offset, true});

  // A large mask is judged by its middle, which can show it too strong but not too faint.
  const model::PixelRect judged =
      raster.is_large() ? overlap_of(raster.all(), {raster.columns / 2, raster.rows / 2, 64, 64}) : raster.all();
  const float most = largest_in(ConvertedPixels(file, data, {data.greys, scale, offset}), judged);
  if (most > 1.001F || (most < 0.005F && !raster.is_large())) {
    reading.provenance->warn(
        file.where(), fmt::format("{} reaches {:.3g} as a mask, where 1 is full density; 8- and 16-bit samples are "
                                  "divided by their largest value, and others are taken as they are",
                                  file.text(), most));
  }
  return raster;
}

}  // namespace strew::scene
