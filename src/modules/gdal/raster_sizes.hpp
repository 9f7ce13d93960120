#pragma once

#include "src/modules/gdal/handles.hpp"

namespace strew::gdal {

/// Throws std::runtime_error if the band's blocks are too large, or the file cannot hold what its header claims.
void check_sizes(GDALDatasetH dataset, GDALRasterBandH band);

}  // namespace strew::gdal
