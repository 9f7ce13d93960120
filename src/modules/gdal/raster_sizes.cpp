#include "src/modules/gdal/raster_sizes.hpp"

#include <fstream>
#include <stdexcept>

namespace strew::gdal {
namespace {

/// A file is decoded by the block, however little of it is needed.
constexpr double kMaxBlockBytes = 1 << 30;

/// Neither Deflate nor LZW reaches this ratio.
constexpr double kMaxCompression = 4096;

/// A number in GDAL's metadata, or 0 if the key is absent.
double number_in(GDALMajorObjectH object, const char* domain, const char* key) {
  const char* value = GDALGetMetadataItem(object, key, domain);
  return value != nullptr ? CPLAtof(value) : 0;
}

/// GDAL would find a short block only after it had taken the memory for it.
bool first_block_is_too_short(GDALDatasetH dataset, GDALRasterBandH band, double block_bytes) {
  const char* method = GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE");
  if (block_bytes < (1 << 24) || method == nullptr || (!EQUAL(method, "DEFLATE") && !EQUAL(method, "LZW")) ||
      number_in(band, "IMAGE_STRUCTURE", "NBITS") > 0)
    return false;
  const double stored = number_in(band, "TIFF", "BLOCK_SIZE_0_0");
  return stored > 0 && stored * kMaxCompression < block_bytes;
}

/// The ENVI and netCDF drivers make up zeros for what is missing from a file of bare samples.
bool samples_are_missing(GDALDatasetH dataset, double band_bytes) {
  const std::vector<std::string> files = taken_list(GDALGetFileList(dataset));
  const std::string driver = driver_of(dataset);
  VSIStatBufL status{};
  if (files.empty() || VSIStatL(files[0].c_str(), &status) != 0) return false;
  // Later kinds of netCDF may be compressed, and start otherwise than "CDF".
  const bool bare = driver == "ENVI" ? number_in(dataset, "ENVI", "file_compression") == 0
                                     : driver == "netCDF" && std::ifstream(files[0], std::ios::binary).get() == 'C';
  return bare && static_cast<double>(status.st_size) <
                     number_in(dataset, "ENVI", "header_offset") + band_bytes * GDALGetRasterCount(dataset);
}

}  // namespace

void check_sizes(GDALDatasetH dataset, GDALRasterBandH band) {
  int columns = 1;
  int rows = 1;
  GDALGetBlockSize(band, &columns, &rows);
  const double sample = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band));
  if (sample * columns * rows > kMaxBlockBytes) {
    throw std::runtime_error("is stored in blocks of " + std::to_string(columns) + " x " + std::to_string(rows) +
                             " pixels, which take more than the limit of 1 GB; save it in tiles");
  }
  if (first_block_is_too_short(dataset, band, sample * columns * rows) ||
      samples_are_missing(dataset, sample * GDALGetRasterBandXSize(band) * GDALGetRasterBandYSize(band)))
    throw std::runtime_error("is truncated: it is too short for its pixels");
}

}  // namespace strew::gdal
