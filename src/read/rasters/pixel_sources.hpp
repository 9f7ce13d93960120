// Sources of pixels that are no file of GDAL's, or that are made from other sources.
#pragma once

#include <filesystem>
#include <functional>

#include "host/error.hpp"
#include "host/model/raster.hpp"
#include "src/read/common/given_data.hpp"

namespace strew::scene {

using Pixels = std::shared_ptr<const model::PixelSource>;

/// A file of bare little-endian samples, row by row: floats, or else unsigned and of 16 bits.
Pixels raw_pixels(const std::filesystem::path& path, std::uint32_t columns, bool floats);

Pixels array_pixels(def::RasterView array);

/// How stored samples turn into the values that they stand for.
struct Conversion {
  std::vector<float> greys;  // Of a palette.
  double scale = 1;
  double offset = 0;
  bool to_share = false;           // From 0 to 1, with no data as 0.
  double max = model::kUnlimited;  // Beyond it lie only marks for no data that the file does not declare.
};

/// The stored pixels, converted as they are read. A failure names the file and the line of the scene, however late it
/// comes.
Pixels converted(Pixels stored, Conversion conversion, Location where, std::string name);

struct Tile {
  model::PixelRect place;
  std::function<Pixels()> open;
};

/// Where tiles overlap, the first with data counts. Only a few are open at a time.
Pixels mosaic_of(std::vector<Tile> tiles);

/// Starts at this column and row of `whole`. Columns go round after `period`, for a raster that circles the globe.
Pixels shifted(Pixels whole, std::uint32_t column, std::uint32_t row, std::uint32_t period);

/// The widest hole, in pixels, that `voids: fill` closes.
constexpr std::uint32_t kWidestVoid = 512;

/// A pixel with no data that has some on both sides, along its row or its column, is interpolated between those.
Pixels with_voids_filled(Pixels source, const model::PixelRect& all);

}  // namespace strew::scene
