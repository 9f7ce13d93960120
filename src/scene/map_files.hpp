// Shapes that come through GDAL, and the scene's coordinate system, which they may settle.
#pragma once

#include "src/scene/reading.hpp"

namespace strew::scene {

enum class FileKind : std::uint8_t { kWkt, kCsv, kRunFolder, kGdal };

/// Of the path that `file` names, which must exist.
FileKind kind_of_file(const Value& file);

/// The stated system, else the first projected input's, else the UTM zone of the first lon/lat one, else none.
/// `sections` are searched for files.
std::string choose_crs(const std::optional<Value>& stated, const std::vector<Value>& sections,
                       const std::string& units);

/// Reads `shape`, a map with `file`, into the scene's system.
RawShapes read_vector_file(const Value& shape, const Value& file, const Reading& reading);

/// From the system named `from` into the scene's, which it must have. Throws InputError at `where`.
RawShapes reprojected(RawShapes shapes, const std::string& from, const Location& where, const Reading& reading);

}  // namespace strew::scene
