#pragma once

#include "src/scene/polygon_tools.hpp"

namespace strew::scene {

/// Merges a region's parts, so that a footprint may straddle them and overlaps are not drawn from twice.
model::Area merge_into_area(const model::Region& region, double metres_per_unit);

}  // namespace strew::scene
