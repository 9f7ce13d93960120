// Opening what a scene names as a raster: a file of GDAL's, raw samples, an array, or tiles.
#pragma once

#include "src/modules/gdal/reader.hpp"
#include "src/read/common/reading.hpp"
#include "src/read/rasters/pixel_sources.hpp"

namespace strew::scene {

struct RasterFile {
  Location where;
  std::string name;  // As the scene spells it.
  std::string path;  // Absolute; or empty for an array.

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where, name + " " + cause); }

  /// Bare samples, which GDAL does not read.
  bool is_raw() const;
};

RasterFile raster_file_of(const Value& name, const Reading& reading);

/// The files of a path, a pattern with `*`, or a list of them: one at least.
std::vector<RasterFile> raster_files_of(const Value& value, const Reading& reading);

/// `options` may be a map with `band`, `variable` and `size`. The raster is not yet related to the scene's system.
gdal::RasterData open_raster(const RasterFile& file, const Value& options, const Reading& reading);

/// Tiles of one grid as a single raster. `convert(file, data)` says what each one's samples stand for, so that the
/// whole needs no further conversion.
gdal::RasterData open_tiles(const std::vector<RasterFile>& tiles, const Value& options, const Reading& reading,
                            const std::function<Conversion(const RasterFile&, gdal::RasterData&)>& convert);

/// Gives it the size and the placement of a rectangle of its own pixels, which may reach beyond it.
void reframe(gdal::RasterData& data, const model::Bounds& pixels);

/// The raster's bounds in its own coordinate system.
model::Bounds own_bounds_of(const gdal::RasterData& data);

}  // namespace strew::scene
