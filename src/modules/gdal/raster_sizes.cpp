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
double number_in(GDALMajorObject& object, const char* domain, const char* key) {
  const char* value = object.GetMetadataItem(key, domain);
  return value != nullptr ? CPLAtof(value) : 0;
}

/// GDAL would find a short block only after it had taken the memory for it.
bool first_block_is_too_short(GDALDataset& dataset, GDALRasterBand& band, double block_bytes) {
  const char* method = dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE");
  if (block_bytes < (1 << 24) || method == nullptr || (!EQUAL(method, "DEFLATE") && !EQUAL(method, "LZW")) ||
      number_in(band, "IMAGE_STRUCTURE", "NBITS") > 0)
    return false;
  const double stored = number_in(band, "TIFF", "BLOCK_SIZE_0_0");
  return stored > 0 && stored * kMaxCompression < block_bytes;
}

/// The ENVI and netCDF drivers make up zeros for what is missing from a file of bare samples.
bool samples_are_missing(GDALDataset& dataset, double band_bytes) {
  const CPLStringList files(dataset.GetFileList());
  const std::string_view driver = dataset.GetDriverName();
  VSIStatBufL status{};
  if (files.empty() || VSIStatL(files[0], &status) != 0) return false;
  // Later kinds of netCDF may be compressed, and start otherwise than "CDF".
  const bool bare = driver == "ENVI" ? number_in(dataset, "ENVI", "file_compression") == 0
                                     : driver == "netCDF" && std::ifstream(files[0], std::ios::binary).get() == 'C';
  return bare && static_cast<double>(status.st_size) <
                     number_in(dataset, "ENVI", "header_offset") + band_bytes * dataset.GetRasterCount();
}

}  // namespace

void check_sizes(GDALDataset& dataset, GDALRasterBand& band) {
  int columns = 1;
  int rows = 1;
  band.GetBlockSize(&columns, &rows);
  const double sample = GDALGetDataTypeSizeBytes(band.GetRasterDataType());
  if (sample * columns * rows > kMaxBlockBytes) {
    throw std::runtime_error("is stored in blocks of " + std::to_string(columns) + " x " + std::to_string(rows) +
                             " pixels, which take more than the limit of 1 GB; save it in tiles");
  }
  if (first_block_is_too_short(dataset, band, sample * columns * rows) ||
      samples_are_missing(dataset, sample * band.GetXSize() * band.GetYSize()))
    throw std::runtime_error("is truncated: it is too short for its pixels");
}

}  // namespace strew::gdal
