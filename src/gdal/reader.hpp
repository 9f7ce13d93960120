// What the GDAL module offers.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "host/raster.hpp"
#include "src/export/columns.hpp"
#include "src/files/modules.hpp"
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

/// Changes points in place. One that cannot be changed becomes infinite.
using Transform = std::function<void(model::Ring&)>;

struct RasterData {
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::shared_ptr<const model::PixelSource> pixels;  // As they are stored.
  double scale = 1;                                  // What the file says to make of them.
  double offset = 0;
  double full_scale = 0;     // The largest value of an unsigned 8- or 16-bit type; else 0.
  std::vector<float> greys;  // Of its palette, if it has one.
  bool georeferenced = false;
  std::array<double, 6> placement{};  // GDAL's geotransform, in the raster's own system.
  double metres_per_height = 0;       // 0: the scene's unit.
  Transform to_scene;                 // These two are set if its system is not the scene's.
  Transform from_scene;
  std::vector<std::string> files;
  std::vector<std::string> warnings;
};

/// A new file of points, each with a value for every column. It is whole only once it is closed.
class PointTable {
 public:
  PointTable() = default;
  PointTable(const PointTable&) = delete;
  PointTable& operator=(const PointTable&) = delete;
  virtual ~PointTable() = default;

  virtual void add(model::Point3 at, std::span<const exports::Value> values) = 0;
  virtual void close() = 0;
};

/// Failures throw std::runtime_error with the cause alone.
class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  virtual Crs crs_named(const std::string& name) const = 0;
  virtual Crs crs_of(const VectorSource& source) const = 0;

  /// In the system named `crs`, x east and y north. A source that names none is taken as it is.
  virtual VectorData read(const VectorSource& source, const std::string& crs) const = 0;
  virtual VectorData reproject(scene::RawShapes shapes, const std::string& from, const std::string& to) const = 0;

  virtual Crs crs_of_raster(const std::string& path) const = 0;

  /// `band` counts from 1.
  virtual RasterData read_raster(const std::string& path, int band, const std::string& crs) const = 0;

  /// For exports.
  virtual Transform to_lon_lat(const std::string& crs) const = 0;
  virtual std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                                        std::span<const exports::Column> columns) const = 0;
};

}  // namespace strew::gdal

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const strew::gdal::Reader* strew_gdal_reader();

namespace strew::gdal {

/// Loads the module if need be. Throws std::runtime_error if it cannot.
inline const Reader& reader() {
  static const Reader* const loaded = reinterpret_cast<decltype(&strew_gdal_reader)>(files::load_reader("gdal"))();
  return *loaded;
}

}  // namespace strew::gdal
