// What a row is, as its layer, its species and their fields allow: its asset, its scale and its attributes.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Also checks that the masks and the density let the row stand where it does.
void check_traits(const World& world, const Placed& object, Findings& findings);

}  // namespace strew::verify
