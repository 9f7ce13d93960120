#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// A layer's `along`, without its tracks.
model::AlongRequest read_along(const Value& along, RegionReader& regions);

}  // namespace strew::scene
