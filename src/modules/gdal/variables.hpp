// Choosing one band from a file that may hold several rasters.
#pragma once

#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {

struct OpenBand {
  Dataset dataset;
  GDALRasterBandH band = nullptr;
};

/// A variable is one of an archive's rasters, one of a file's subdatasets, or a band with a name.
OpenBand open_band(const RasterSource& source, Messages& messages);

}  // namespace strew::gdal
