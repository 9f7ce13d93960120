// Opening a map that lies wholly on this machine.
#pragma once

#include "src/gdal/systems.hpp"

namespace strew::gdal {

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. Call it behind the fence.
GDALDatasetUniquePtr open_dataset(const std::string& path, unsigned kind, Messages& messages);

std::vector<std::string> files_of(GDALDataset& dataset);

/// GDAL passes over a .prj file that it cannot parse. `crs` is what it gave for the file at `path`.
void warn_of_unread_system(const std::string& path, const OGRSpatialReference* crs, std::vector<std::string>& warnings);

}  // namespace strew::gdal
