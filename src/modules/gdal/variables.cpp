#include "src/modules/gdal/variables.hpp"

#include <filesystem>

#include "src/modules/gdal/datasets.hpp"

namespace strew::gdal {
namespace {

/// Returns the index of the wanted name, and clears `variable` once it has been used.
std::size_t choose_variable(const std::vector<std::string>& names, std::string& variable) {
  const auto found = std::ranges::find(names, variable);
  if (found == names.end() && variable.empty() && names.size() == 1) return 0;
  if (found == names.end()) {
    throw std::runtime_error((variable.empty() ? "needs a `variable`" : "has no variable '" + variable + "'") +
                             "; it has: " + listed(names));
  }
  variable.clear();
  return static_cast<std::size_t>(found - names.begin());
}

/// Chooses one raster of an archive. A picture beside a map is taken for a preview.
Dataset choose_member(std::vector<Dataset> members, std::string& variable) {
  const auto is_picture = [](const Dataset& member) {
    std::array<double, 6> placement{};
    return GDALGetRasterCount(member.get()) > 0 && GDALGetGeoTransform(member.get(), placement.data()) != CE_None;
  };
  if (variable.empty() && !std::ranges::all_of(members, is_picture)) std::erase_if(members, is_picture);
  std::vector<std::string> names(members.size());
  std::ranges::transform(members, names.begin(), [](const Dataset& member) {
    return std::filesystem::path(GDALGetDescription(member.get())).stem().string();
  });
  return std::move(members[members.size() == 1 && names[0] != variable ? 0 : choose_variable(names, variable)]);
}

/// Subdatasets have names such as NETCDF:"site.nc":elevation or HDF5:"site.h5"://group/elevation.
Dataset open_subdataset(GDALDatasetH file, std::string& variable, Messages& messages) {
  std::vector<std::string> paths;
  std::vector<std::string> names;
  const bool by_whole_path = variable.find('/') != std::string::npos;
  while (const char* path = CSLFetchNameValue(GDALGetMetadata(file, "SUBDATASETS"),
                                              ("SUBDATASET_" + std::to_string(paths.size() + 1) + "_NAME").c_str())) {
    const std::string& whole = paths.emplace_back(path);
    const std::string& name = names.emplace_back(whole.substr(whole.find_last_of(by_whole_path ? ":" : ":/") + 1));
    if (by_whole_path && name.ends_with(variable)) names.back() = variable;
  }
  if (paths.empty()) throw std::runtime_error("holds no raster");
  return open_dataset(paths[choose_variable(names, variable)], GDAL_OF_RASTER, messages);
}

std::string name_of_band(GDALRasterBandH band) {
  for (const char* key : {"NETCDF_VARNAME", "GRIB_ELEMENT"}) {
    if (const char* name = GDALGetMetadataItem(band, key, nullptr)) return name;
  }
  return GDALGetDescription(band);
}

}  // namespace

OpenBand open_band(const RasterSource& source, Messages& messages) {
  std::string variable = source.variable;
  Dataset dataset = choose_member(open_datasets(source.path, GDAL_OF_RASTER, messages), variable);
  if (GDALGetRasterCount(dataset.get()) == 0) dataset = open_subdataset(dataset.get(), variable, messages);
  const int bands = GDALGetRasterCount(dataset.get());
  int number = std::max(source.band, 1);
  if (!variable.empty()) {
    std::vector<std::string> names;
    for (int band = 1; band <= bands; ++band) names.push_back(name_of_band(GDALGetRasterBand(dataset.get(), band)));
    if (std::ranges::all_of(names, &std::string::empty))
      throw std::runtime_error("has no variable '" + variable + "': its bands have no names, so choose by `band`");
    number += static_cast<int>(choose_variable(names, variable));
  }
  if (number > bands)
    throw std::runtime_error("has no band " + std::to_string(number) + "; it has " + std::to_string(bands));
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
  return {std::move(dataset), band};
}

}  // namespace strew::gdal
