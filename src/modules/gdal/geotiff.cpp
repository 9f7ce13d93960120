
#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {

/// The file is made in memory, so that GDAL never sees the user's path, which it might take for a server's. The fence
/// does one job at a time, so one name serves.
std::string encode_geotiff(const FloatImage& image, const std::string& crs) {
  constexpr const char* kPath = "/vsimem/strew/field.tif";
  const Messages messages;
  const auto check = [&](bool done) {
    if (!done || messages.failed()) messages.fail("cannot make a GeoTIFF");
  };
  const auto columns = static_cast<int>(image.columns);
  const auto rows = static_cast<int>(image.rows);
  constexpr std::array<const char*, 4> kOptions{"TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3", nullptr};
  Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), kPath, columns, rows, 1, GDT_Float32, kOptions.data()));
  check(dataset != nullptr);
  std::array<double, 6> placement = image.placement;
  check(GDALSetGeoTransform(dataset.get(), placement.data()) == CE_None);
  if (!crs.empty()) check(GDALSetSpatialRef(dataset.get(), parse_crs(crs, messages).get()) == CE_None);
  check(GDALRasterIO(GDALGetRasterBand(dataset.get(), 1), GF_Write, 0, 0, columns, rows,
                     const_cast<float*>(image.values.data()), columns, rows, GDT_Float32, 0, 0) == CE_None);
  dataset.reset();  // Closing reports a failure only by a message.
  vsi_l_offset size = 0;
  const Owned<GByte*, &VSIFree> bytes(VSIGetMemFileBuffer(kPath, &size, TRUE));
  check(bytes != nullptr);
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

}  // namespace strew::gdal
