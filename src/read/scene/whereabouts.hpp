#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// Where a scene is, before its layers have been read: bounds about all that they can reach, with a wide margin. Empty
/// if one of them takes the whole ground, and no surface bounds that yet.
model::Bounds whereabouts_of(const std::vector<Value>& layers, RegionReader& regions, const Reading& reading);

}  // namespace strew::scene
