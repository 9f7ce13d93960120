#pragma once

#include <gdal_priv.h>

namespace strew::gdal {

/// Throws std::runtime_error if the band's blocks are too large, or the file cannot hold what its header claims.
void check_sizes(GDALDataset& dataset, GDALRasterBand& band);

}  // namespace strew::gdal
