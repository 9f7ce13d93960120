// What the GDAL module offers.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "host/model/raster.hpp"
#include "src/files/columns.hpp"
#include "src/files/modules.hpp"
#include "src/geometry/raw_shapes.hpp"

namespace strew::gdal {

struct VectorSource {
  std::string path;
  std::string layer;  // Empty: the only one with shapes.
  std::string where;
  std::string_view geojson{};          // In place of a file.
  std::optional<std::string> crs{};    // In place of its own. Empty: none.
  bool as_table = false;               // It must hold only points, and their fields are wanted.
  std::vector<std::string> columns{};  // Those whose cells are wanted, in upper or lower case.
  bool is_only_projected = false;      // `crs_of` gives no system for longitude and latitude, and so reads no features.
};

struct RasterSource {
  std::string path;
  std::string variable{};  // Empty: the only one.
  int band = 0;            // From 1. 0: the variable's, or the first.
};

/// The horizontal part of a coordinate system.
struct Crs {
  std::string name;  // Such as EPSG:25832, or else its WKT. Empty: none.
  bool lon_lat = false;
  double metres_per_unit = 1;
  model::Point middle;             // The data's middle in degrees, if `lon_lat`.
  double width = 0;                // The data's width in degrees, if `lon_lat`.
  bool has_other_heights = false;  // The system also had depths, or heights in another unit than x and y.

  /// The tolerance takes in the US survey foot.
  bool has_unit(double metres) const { return !lon_lat && std::abs(metres_per_unit / metres - 1) < 1e-5; }
};

/// The fields of points, as text. A row for each point.
struct FeatureTable {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::int64_t> features;  // Each row's feature number in the file.
};

/// A source's columns, and the cells of those that were asked for. Features count from 0, in the source's order.
struct FeatureColumns {
  std::vector<std::string> names;
  std::map<std::string, std::vector<std::string>> cells;  // By name, then by feature. Empty text: no value.

  // The feature that each shape is of. Without `cells`, these are empty too.
  std::vector<std::uint32_t> of_polygons;
  std::vector<std::uint32_t> of_lines;
  std::vector<std::uint32_t> of_points;

  /// Gives the feature all shapes that have none yet.
  void claim(const scene::RawShapes& shapes, std::uint32_t feature) {
    of_polygons.resize(shapes.polygons.size(), feature);
    of_lines.resize(shapes.lines.size(), feature);
    of_points.resize(shapes.points.size(), feature);
  }
};

struct VectorData {
  scene::RawShapes shapes;
  bool reprojected = false;
  std::vector<std::string> files;  // Every file that makes up the source.
  std::vector<std::string> warnings;
  bool is_drawing = false;  // The source is a CAD drawing, where an area is only a closed line.
  FeatureTable table{};
  FeatureColumns columns{};
};

/// Reprojects points in place. A point that cannot be reprojected becomes infinite.
using Transform = std::function<void(model::Ring&)>;

struct RasterData {
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::shared_ptr<const model::PixelSource> pixels;  // The samples as they are stored.
  double scale = 1;                                  // The file's scale and offset for the samples.
  double offset = 0;
  double full_scale = 0;  // The largest value of an unsigned 8- or 16-bit type; else 0.
  bool is_float = false;
  std::vector<float> greys;         // The palette's grey levels, if they are the samples' values.
  bool has_unused_colours = false;  // The raster is a picture with a palette of colours.
  bool georeferenced = false;
  std::array<double, 6> placement{};  // GDAL's geotransform, in the raster's own system.
  std::string system;                 // As WKT. Empty: none.
  std::string unit;                   // The samples' unit, as the file spells it.
  double metres_per_height = 0;       // From the raster's vertical system, if it has one.
  bool is_depth = false;
  Transform to_scene;  // The members from here to `full_turn` are set if the system is not the scene's.
  Transform from_scene;
  double metres_per_unit = 0;  // Of x and y, or 1 for longitude and latitude.
  double full_turn = 0;        // A full turn of longitude, if the system is geographic.
  std::vector<std::string> files;
  std::vector<std::string> warnings;
};

/// A raster to write, row by row from the top.
struct FloatImage {
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::span<const float> values;
  std::array<double, 6> placement{};  // GDAL's geotransform.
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

  /// Describes the named system, for data that lie within `bounds`.
  virtual Crs crs_about(const std::string& name, const model::Bounds& bounds) const = 0;

  virtual RasterData read_raster(const RasterSource& source) const = 0;

  /// For a raster that has a coordinate system, sets the members that depend on it, and on the scene's `crs` if that is
  /// not empty.
  virtual void relate(RasterData& data, const std::string& crs) const = 0;

  /// The transform from `crs` to longitude and latitude, for exports.
  virtual Transform to_lon_lat(const std::string& crs) const = 0;
  virtual std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                                        std::span<const exports::Column> columns) const = 0;

  /// The bytes of a GeoTIFF file. An empty `crs` gives it no coordinate system.
  virtual std::string encode_geotiff(const FloatImage& image, const std::string& crs) const = 0;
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
