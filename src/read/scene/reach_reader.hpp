#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// The `reach` of a layer that has so many before it.
model::Reach read_reach(const Value& value, std::size_t index, RegionReader& regions, const Reading& reading);

/// Warns where a layer's zone seems to be meant as its walls, which a zone is not.
void warn_of_missing_walls(const Value& value, std::size_t index, const Reading& reading);

}  // namespace strew::scene
