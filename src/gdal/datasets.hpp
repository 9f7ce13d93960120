// Opening a map that lies wholly on this machine.
#pragma once

#include "src/gdal/systems.hpp"

namespace strew::gdal {

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR. Call it behind the fence.
GDALDatasetUniquePtr open_dataset(const std::string& path, unsigned kind, Messages& messages);

std::vector<std::string> files_of(GDALDataset& dataset);

}  // namespace strew::gdal
