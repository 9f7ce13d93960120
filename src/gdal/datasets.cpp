#include "src/gdal/datasets.hpp"

#include <cpl_string.h>

#include <filesystem>

namespace strew::gdal {
namespace {

/// The drivers for files that only say where a server is.
constexpr std::array<const char*, 7> kServices{"WMS", "WMTS", "WCS", "WFS", "OAPIF", "OGCAPI", nullptr};

CPLStringList local_drivers() {
  CPLStringList names;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    const char* name = GDALGetDriverShortName(GDALGetDriver(i));
    // GPSBabel is a program, which its driver starts even to tell whether a file is for it.
    if (CSLFindString(kServices.data(), name) < 0 && !EQUAL(name, "GPSBabel")) names.AddString(name);
  }
  return names;
}

/// Reading one could wait, or go on, for ever.
bool is_device_or_pipe(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

}  // namespace

GDALDatasetUniquePtr open_dataset(const std::string& path, unsigned kind, Messages& messages) {
  if (is_device_or_pipe(path)) throw std::runtime_error("is a device or a pipe, not a file");
  GDALDatasetUniquePtr dataset(
      GDALDataset::Open(path.c_str(), kind | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, local_drivers().List()));
  if (!dataset && GDALIdentifyDriverEx(path.c_str(), kind, kServices.data(), nullptr) != nullptr)
    throw std::runtime_error(std::string("describes a web service") + kNoNetwork);
  if (!dataset)
    messages.fail(kind == GDAL_OF_RASTER ? "is not a raster that GDAL reads" : "is not a vector file that GDAL reads");
  // To list its files, a vector VRT would open every layer's source.
  for (const std::string& part : kind == GDAL_OF_RASTER ? files_of(*dataset) : std::vector<std::string>()) {
    if (is_device_or_pipe(part)) throw std::runtime_error("refers to " + part + ", which is a device or a pipe");
  }
  messages.forget();
  return dataset;
}

std::vector<std::string> files_of(GDALDataset& dataset) {
  const CPLStringList files(dataset.GetFileList());
  return {files.List(), files.List() + files.size()};
}

void warn_of_unread_system(const std::string& path, const OGRSpatialReference* crs,
                           std::vector<std::string>& warnings) {
  std::error_code ignored;
  if ((crs == nullptr || crs->IsEmpty()) &&
      std::filesystem::exists(std::filesystem::path(path).replace_extension("prj"), ignored))
    warnings.emplace_back("its .prj file gives no system that GDAL reads, so its coordinates are used as they are");
}

}  // namespace strew::gdal
