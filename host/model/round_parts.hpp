// The polygons that are inscribed in a zone's circles and wide lines. Draws and stored folders depend on every corner.
#pragma once

#include <cstdint>

#include "host/model/geometry.hpp"

namespace strew::model {

/// The number of sides for half a turn, which is a power of two. The number depends on the capsule alone, so that
/// adding one changes no other.
std::uint32_t sides_for(const Capsule& capsule, double metres_per_unit);

/// The inscribed polygon, anticlockwise, with so many sides to each half turn. A circle's first corner is due east of
/// its centre.
Ring inscribed(const Capsule& capsule, std::uint32_t sides);

/// One corner of what `inscribed` gives for a circle.
Point corner_in_circle(const Capsule& circle, std::uint32_t sides, std::uint32_t corner);

}  // namespace strew::model
