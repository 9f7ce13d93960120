// Checks the rows of an `along` layer. Their side, distance and turn are measured from the user's own lines, and only
// their steps along the tracks.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// True if the object is on a side that its layer asks for, at one of its rows' distances, and at its station.
bool is_on_its_line(const World& world, const Placed& object, const model::AlongRequest& along);

/// False if the object is beside its line, and not turned to it as its layer asks.
bool turns_with_its_line(const World& world, const Placed& object, const model::AlongRequest& along);

}  // namespace strew::verify
