// Areas that are drawn only as lines, as in CAD.
#pragma once

#include "src/geometry/polygon_tools.hpp"

namespace strew::scene {

/// Joins lines that meet end to end. Returns those that are then closed, and leaves the others in `lines`.
std::vector<model::Ring> take_closed(std::vector<model::Ring>& lines);

/// A ring within an odd number of others is a hole. Rings that only overlap are separate polygons.
std::vector<model::Polygon> nested(std::vector<model::Ring> rings, const PolygonTools& tools);

}  // namespace strew::scene
