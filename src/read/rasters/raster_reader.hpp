#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// Reads a surface's `heightmap`, and applies its `extent`, `z`, `band`, `variable`, `size` and `voids`.
model::Raster read_heightmap(const Value& surface, const Reading& reading);

/// Classes and masks are read from a path, or a map with `file`. A raster that is not georeferenced and has no `extent`
/// covers `otherwise`, if that is not empty.
model::Raster read_classes(const Value& classes, const model::Bounds& otherwise, const Reading& reading);
model::Raster read_mask(const Value& mask, const model::Bounds& otherwise, const Reading& reading);

}  // namespace strew::scene
