#include "src/modules/gdal/datasets.hpp"

#include <cstring>
#include <filesystem>
#include <set>

namespace strew::gdal {
namespace {

/// The drivers for files that only say where a server is.
constexpr std::array<const char*, 7> kServices{"WMS", "WMTS", "WCS", "WFS", "OAPIF", "OGCAPI", nullptr};

/// Ends with a null, as GDAL's lists do.
using Drivers = std::vector<const char*>;

Drivers local_drivers() {
  Drivers names;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    const char* name = GDALGetDriverShortName(GDALGetDriver(i));
    // GPSBabel is a program, which its driver starts even to tell whether a file is for it.
    if (CSLFindString(kServices.data(), name) < 0 && !EQUAL(name, "GPSBabel")) names.push_back(name);
  }
  names.push_back(nullptr);
  return names;
}

/// Collects the sources of a VRT in `folder`, from `node` and the nodes after it.
void find_sources(const CPLXMLNode* node, const std::filesystem::path& folder, std::vector<std::string>& found) {
  constexpr std::array<const char*, 4> kTags{"SourceFilename", "SourceDataset", "SrcDataSource", nullptr};
  for (; node != nullptr; node = node->psNext) {
    find_sources(node->psChild, folder, found);
    if (node->eType != CXT_Element || CSLFindString(kTags.data(), node->pszValue) < 0) continue;
    const bool relative = CPLTestBoolean(CPLGetXMLValue(node, "relativeToVRT", "0")) != 0;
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
      find_sources(Owned<CPLXMLNode*, &CPLDestroyXMLNode>(CPLParseXMLFile(file.c_str())).get(), file.parent_path(),
                   left);
  }
}

Dataset try_to_open(const std::string& path, unsigned kind, const Drivers& drivers) {
  return Dataset(
      GDALOpenEx(path.c_str(), kind | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, drivers.data(), nullptr, nullptr));
}

bool has_extension(const std::filesystem::path& path, std::initializer_list<const char*> extensions) {
  return std::ranges::any_of(extensions, [&](const char* one) { return EQUAL(path.extension().c_str(), one); });
}

/// Some builds of GDAL, such as pyogrio's, leave out the formats that need a further library.
void check_driver_for(const std::string& path) {
  constexpr std::array<std::pair<const char*, const char*>, 8> kDrivers{{{".nc", "netCDF"},
                                                                         {".nc4", "netCDF"},
                                                                         {".h5", "HDF5"},
                                                                         {".hdf5", "HDF5"},
                                                                         {".hdf", "HDF4"},
                                                                         {".jp2", "JP2OpenJPEG"},
                                                                         {".webp", "WEBP"},
                                                                         {".gif", "GIF"}}};
  for (const auto& [extension, driver] : kDrivers) {
    if (has_extension(path, {extension}) && GDALGetDriverByName(driver) == nullptr) {
      throw std::runtime_error(std::string("needs GDAL's ") + driver +
                               " driver, which this build of GDAL lacks; "
                               "save it as a GeoTIFF, or build strew from its source with the system's GDAL");
    }
  }
}

/// The files and geodatabases in an archive that may be maps. VRTs are left out, since one could name a pipe unnoticed.
std::vector<std::string> members_of(const std::string& archive) {
  constexpr std::size_t kMaxMembers = 10'000;
  const std::string root = "/vsizip/{" + archive + "}";  // With a final slash, GDAL would not look into folders.
  const std::vector<std::string> names = taken_list(VSIReadDirRecursive(root.c_str()));
  const std::string prefix = root + "/";
  if (names.empty()) throw std::runtime_error("is empty, truncated, or no zip archive");
  std::set<std::string> members;
  for (std::string name : names) {
    if (const char* end = strcasestr(name.c_str(), ".gdb/"))
      name.resize(static_cast<std::size_t>(end - name.c_str()) + 4);
    if (!name.ends_with('/') && ("/" + name).find("/._") == std::string::npos &&
        !has_extension(name, {".shx", ".dbf", ".prj", ".cpg", ".xsd", ".ovr", ".msk", ".aux", ".pdf", ".vrt", ".zip"}))
      members.insert(prefix + name);
  }
  if (members.size() > kMaxMembers) throw std::runtime_error("holds more than the limit of 10,000 files");
  return {members.begin(), members.end()};
}

}  // namespace

Dataset open_dataset(const std::string& path, unsigned kind, Messages& messages) {
  check_only_files(path);
  Dataset dataset = try_to_open(path, kind, local_drivers());
  if (!dataset && GDALIdentifyDriverEx(path.c_str(), kind, kServices.data(), nullptr) != nullptr)
    throw std::runtime_error(std::string("describes a web service") + kNoNetwork);
  if (!dataset) check_driver_for(path);
  if (!dataset)
    messages.fail(kind == GDAL_OF_RASTER ? "is not a raster that GDAL reads" : "is not a vector file that GDAL reads");
  messages.forget();
  return dataset;
}

std::vector<Dataset> open_datasets(const std::string& path, unsigned kind, Messages& messages) {
  std::vector<Dataset> datasets;
  if (!has_extension(path, {".zip", ".kmz"})) {
    datasets.push_back(open_dataset(path, kind, messages));
    return datasets;
  }
  check_only_files(path);
  const Drivers drivers = local_drivers();
  const auto add = [&](const std::string& file) {
    const Messages quiet;
    Dataset dataset = try_to_open(file, kind, drivers);
    if (dataset && !driver_of(dataset.get()).ends_with("VRT")) datasets.push_back(std::move(dataset));
  };
  add(path);  // Some drivers know their own archives.
  if (datasets.empty()) std::ranges::for_each(members_of(path), add);
  if (datasets.empty())
    throw std::runtime_error(kind == GDAL_OF_RASTER ? "holds no raster that GDAL reads"
                                                    : "holds no vector file that GDAL reads");
  messages.forget();
  return datasets;
}

std::vector<std::string> files_of(const std::string& path, GDALDatasetH dataset) {
  std::vector<std::string> files = taken_list(GDALGetFileList(dataset));
  if (std::ranges::count(files, path) == 0) files.insert(files.begin(), path);
  return files;
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kMaxListed = 100;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kMaxListed); ++i) text += (i == 0 ? "" : ", ") + names[i];
  return names.size() > kMaxListed ? text + " and " + std::to_string(names.size() - kMaxListed) + " more" : text;
}

void warn_of_unread_system(const std::string& path, OGRSpatialReferenceH crs, std::vector<std::string>& warnings) {
  std::error_code ignored;
  if (is_empty(crs) && std::filesystem::exists(std::filesystem::path(path).replace_extension("prj"), ignored))
    warnings.emplace_back("its .prj file gives no system that GDAL reads, so its coordinates are used as they are");
}

}  // namespace strew::gdal
