// GDAL brings over a hundred libraries and most of a small run's time, so it lives in a module loaded on first use.
#pragma once

#include <string>

#include "src/scene/raw_shapes.hpp"

namespace strew::gdal {

struct VectorSource {
  std::string path;
  std::string layer;  // Empty: the only one.
  std::string where;
};

struct Crs {
  std::string name;  // Such as EPSG:25832, or else its WKT. Empty: none.
  bool lon_lat = false;
  double metres_per_unit = 1;
  model::Point middle;  // Of the data, if `lon_lat`.
};

struct VectorData {
  scene::RawShapes shapes;
  bool reprojected = false;
  std::vector<std::string> files;  // All that make up the source.
  std::vector<std::string> warnings;
};

/// Failures throw std::runtime_error with the cause alone.
class VectorReader {
 public:
  VectorReader() = default;
  VectorReader(const VectorReader&) = delete;
  VectorReader& operator=(const VectorReader&) = delete;
  virtual ~VectorReader() = default;

  virtual Crs crs_named(const std::string& name) const = 0;
  virtual Crs crs_of(const VectorSource& source) const = 0;

  /// In the system named `crs`, x east and y north. A source that names none is taken as it is.
  virtual VectorData read(const VectorSource& source, const std::string& crs) const = 0;
};

/// Loads the module if need be. Throws std::runtime_error if it cannot.
const VectorReader& vector_reader();

}  // namespace strew::gdal

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const strew::gdal::VectorReader* strew_gdal_reader();
