// Opening a map that lies wholly on this machine.
#pragma once

#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. Datasets must be opened behind the fence.
Dataset open_dataset(const std::string& path, unsigned kind, Messages& messages);

/// Opens a file's dataset, or every dataset in an archive.
std::vector<Dataset> open_datasets(const std::string& path, unsigned kind, Messages& messages);

/// The files that make up a dataset that was opened from `path`.
std::vector<std::string> files_of(const std::string& path, GDALDatasetH dataset);

/// Joins names with commas.
std::string listed(const std::vector<std::string>& names);

/// GDAL passes over a .prj file that it cannot parse. `crs` is what it gave for the file at `path`.
void warn_of_unread_system(const std::string& path, OGRSpatialReferenceH crs, std::vector<std::string>& warnings);

}  // namespace strew::gdal
