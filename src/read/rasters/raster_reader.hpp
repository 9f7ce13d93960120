#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// Reads a surface's `heightmap`, and applies its `extent`, `z`, `band`, `variable`, `size` and `voids`.
model::Raster read_heightmap(const Value& surface, const Reading& reading);

/// Classes and masks are read from a path, or a map with `file`. A raster that is not georeferenced and has no `extent`
/// covers `otherwise`, if that is not empty.
model::Raster read_classes(const Value& classes, const model::Bounds& otherwise, const Reading& reading);
model::Raster read_mask(const Value& mask, const model::Bounds& otherwise, const Reading& reading);

/// A field's raster, with its own values. `options` may be a map with `extent`, `band` and `variable`.
model::Raster read_values(const Value& name, const Value& options, const model::Bounds& otherwise,
                          const Reading& reading);

/// The least and the greatest of a raster's values, for which a large raster is read to its end. With no data at all,
/// the min is above the max.
model::Range<double> range_of_values(const model::Raster& raster);

}  // namespace strew::scene
