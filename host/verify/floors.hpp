#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// The floors at a point that the object's layer may take, by its `surface`, its hints and its parent. Where faces
/// coincide, all are there.
std::vector<Hit> allowed_floors(const World& world, const Placed& object, Point point);

/// Drops the floors on one vertical that are not of a level that `floors` picks.
void keep_levels(const World& world, const Placed& object, const model::Floors& floors, std::vector<Hit>& hits);

}  // namespace strew::verify
