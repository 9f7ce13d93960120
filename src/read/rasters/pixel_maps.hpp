// Where a raster lies in the scene.
#pragma once

#include "host/model/ground.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::scene {

/// Sets the map and the outline of a raster so that it covers `extent`. The raster has its size, and row 0 is north.
void stretch_over(const model::Bounds& extent, model::Raster& raster);

/// Sets the map and the outline from the file's own placement. False if the raster is too wide to be followed in the
/// scene's system to within `tolerance`. Throws std::runtime_error if the placement is degenerate.
bool georeference(const gdal::RasterData& data, double tolerance, model::Raster& raster);

/// Georeferences only the part of a raster within `bounds`, and fails as `georeference` does. Crops `data` to the
/// pixels there, of which none need have data.
bool georeference_within(const model::Bounds& bounds, gdal::RasterData& data, double tolerance, model::Raster& raster);

}  // namespace strew::scene
