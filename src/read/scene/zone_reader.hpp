#pragma once

#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// Gives a layer its areas, from `zone`, `per_zone` and a `count` by attribute, and its lattice its plots. The layer
/// has its request and its floors.
void read_zone(const Value& item, RegionReader& regions, const Reading& reading, model::Layer& layer);

}  // namespace strew::scene
