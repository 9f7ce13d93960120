#include "src/modules/gdal/fence.hpp"
#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {
namespace {

class GdalReader final : public Reader {
 public:
  GdalReader() {
    load_library();
    GDALAllRegister();
  }

  Crs crs_named(const std::string& name) const override {
    return fenced([&] {
      const Messages messages;
      return describe(parse_crs(name, messages).get());
    });
  }

  Crs crs_of(const VectorSource& source) const override {
    return fenced([&] { return crs_of_vectors(source); });
  }
  VectorData read(const VectorSource& source, const std::string& crs) const override {
    return fenced([&] { return read_vectors(source, crs); });
  }
  VectorData reproject(scene::RawShapes shapes, const std::string& from, const std::string& to) const override {
    VectorData data{.shapes = std::move(shapes), .files = {}, .warnings = {}};
    fenced([&] {
      const Messages messages;
      gdal::reproject(data, parse_crs(from, messages).get(), to, messages);
    });
    return data;
  }
  Crs crs_about(const std::string& name, const model::Bounds& bounds) const override {
    return fenced([&] {
      const Messages messages;
      return describe(parse_crs(name, messages).get(), bounds, messages);
    });
  }
  RasterData read_raster(const RasterSource& source) const override {
    return fenced([&] { return gdal::read_raster(source); });
  }
  void relate(RasterData& data, const std::string& crs) const override {
    fenced([&] { gdal::relate(data, crs); });
  }

  Transform to_lon_lat(const std::string& crs) const override {
    return fenced([&] {
      const Messages messages;
      return transform_between(parse_crs(crs, messages).get(), parse_crs("OGC:CRS84", messages).get(), messages);
    });
  }
  std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                                std::span<const exports::Column> columns) const override {
    return gdal::create_geopackage(path, crs, columns);
  }
  std::string encode_geotiff(const FloatImage& image, const std::string& crs) const override {
    return fenced([&] { return gdal::encode_geotiff(image, crs); });
  }
};

}  // namespace
}  // namespace strew::gdal

const strew::gdal::Reader* strew_gdal_reader() {
  static const strew::gdal::GdalReader reader;
  return &reader;
}
