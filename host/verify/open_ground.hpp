// Finds wide parts of the ground that a search need not look into.
#pragma once

#include "host/verify/walker.hpp"

namespace strew::verify {

/// If the floor goes on as one walkable sheet for `distance` about a point, with nothing in the walker's way: how far
/// that sheet may be from the floor's plane. `floor` is about the point.
std::optional<double> open_about(const Walker& walker, Point point, const Hit& floor, double distance);

/// If nothing but the barred cells of one raster is in the way within `distance` of a point: their size. Else 0.
double grain_about(const Scenery& scenery, Point point, double distance);

}  // namespace strew::verify
