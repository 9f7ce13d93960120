// Shapes that come through GDAL, and the scene's coordinate system, which they may settle.
#pragma once

#include "src/modules/gdal/reader.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

enum class FileKind : std::uint8_t { kWkt, kCsv, kRunFolder, kGdal };

/// The kind of the file, or of the data in memory, that `file` names. A file must exist.
FileKind kind_of_file(const Value& file, const Reading& reading);

/// The entry of a layer's `at` that names a map file. Nothing if `at` has pairs or names a list.
std::optional<Value> map_of_points(const Value& at, const Reading& reading);

/// A file that may settle the scene's coordinate system. `shape` is the map that has its options, if there is one.
struct NamedFile {
  Value shape;
  Value file;
  bool is_raster = false;
};

/// The stated system, else the first projected input's, else the UTM zone of the first local lon/lat one, else none.
/// The scene has its units.
std::string choose_crs(const std::optional<Value>& stated, const std::vector<NamedFile>& named, const Reading& reading);

/// Reads `file` into the scene's system. `options` may be a map with `layer` and `where`.
gdal::VectorData read_vector_file(const Value& options, const Value& file, bool as_table, const Reading& reading);

/// Reprojects shapes from the system named `from` into the scene's, which must have one. Throws InputError at `where`.
RawShapes reprojected(RawShapes shapes, const std::string& from, const Location& where, const Reading& reading);

}  // namespace strew::scene
