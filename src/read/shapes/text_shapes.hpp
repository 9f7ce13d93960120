// Shapes that strew reads from text itself.
#pragma once

#include "src/modules/gdal/reader.hpp"
#include "src/read/common/reading.hpp"

namespace strew::scene {

/// The points in the columns x and y. Each row is a feature.
gdal::VectorData read_csv_points(const Value& file, const Reading& reading);

/// Any number of geometries in WKT or EWKT: `entry` is a `wkt`, or a `file` that holds them.
RawShapes read_wkt(const Value& entry, const Reading& reading);

}  // namespace strew::scene
