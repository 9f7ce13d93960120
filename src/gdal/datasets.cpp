#include "src/gdal/datasets.hpp"

#include <cpl_minixml.h>
#include <cpl_string.h>

#include <filesystem>
#include <set>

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

/// Of a VRT in `folder`, from `node` and the nodes after it.
void find_sources(const CPLXMLNode* node, const std::filesystem::path& folder, std::vector<std::string>& found) {
  constexpr std::array<const char*, 4> kTags{"SourceFilename", "SourceDataset", "SrcDataSource", nullptr};
  for (; node != nullptr; node = node->psNext) {
    find_sources(node->psChild, folder, found);
    if (node->eType != CXT_Element || CSLFindString(kTags.data(), node->pszValue) < 0) continue;
    const bool relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
    found.push_back((relative ? folder : "") / CPLGetXMLValue(node, nullptr, ""));
  }
}

/// Reading a pipe or a device could wait, or go on, for ever. To list a VRT's sources, GDAL may open them.
void check_only_files(const std::string& path) {
  constexpr std::array<const char*, 3> kVrts{"VRT", "OGR_VRT", nullptr};
  const Messages quiet;
  std::set<std::filesystem::path> seen;
  for (std::vector<std::string> left{path}; !left.empty();) {
    const std::filesystem::path file = left.back();
    left.pop_back();
    std::error_code ignored;
    if (std::filesystem::is_other(file, ignored))
      throw std::runtime_error((file == path ? "" : "refers to " + file.string() + ", which ") +
                               "is a device or a pipe, not a file");
    if (std::filesystem::is_regular_file(file, ignored) &&
        GDALIdentifyDriverEx(file.c_str(), 0, kVrts.data(), nullptr) != nullptr &&
        seen.insert(std::filesystem::canonical(file, ignored)).second)
      find_sources(CPLXMLTreeCloser(CPLParseXMLFile(file.c_str())).get(), file.parent_path(), left);
  }
}

}  // namespace

GDALDatasetUniquePtr open_dataset(const std::string& path, unsigned kind, Messages& messages) {
  check_only_files(path);
  GDALDatasetUniquePtr dataset(
      GDALDataset::Open(path.c_str(), kind | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, local_drivers().List()));
  if (!dataset && GDALIdentifyDriverEx(path.c_str(), kind, kServices.data(), nullptr) != nullptr)
    throw std::runtime_error(std::string("describes a web service") + kNoNetwork);
  if (!dataset)
    messages.fail(kind == GDAL_OF_RASTER ? "is not a raster that GDAL reads" : "is not a vector file that GDAL reads");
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
