// Where a raster lies in the scene.
#pragma once

#include "host/model/ground.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::scene {

/// These set the map and the outline of a raster that has its size. Row 0 is north.
void stretch_over(const model::Bounds& extent, model::Raster& raster);

/// False if it is too wide to be followed in the scene's system to within `tolerance`. Both of these throw
/// std::runtime_error if its placement is degenerate.
bool georeference(const gdal::RasterData& data, double tolerance, model::Raster& raster);

/// The same within some bounds of the scene only. Crops `data` to the pixels there, which may take in none with data.
bool georeference_within(const model::Bounds& bounds, gdal::RasterData& data, double tolerance, model::Raster& raster);

}  // namespace strew::scene
