#pragma once

#include "src/geometry/polygon_tools.hpp"

namespace strew::scene {

/// Merges a region's parts, so that a footprint may straddle them and overlaps are not drawn from twice.
/// With `keep_circles`, the outline of very many may hold some as circles: see `model::Area`.
model::Area merge_into_area(const model::Region& region, double metres_per_unit, bool keep_circles);

/// Cuts the area's outline to its part in the polygons, which are valid and do not overlap.
void cut_to(const std::vector<model::Polygon>& ground, double metres_per_unit, const PolygonTools& tools,
            model::Area& area);

}  // namespace strew::scene
