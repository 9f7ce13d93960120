// Where a row must be, and which way it must face, because of its parent, its list or its lattice.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

void check_arrangement(const World& world, const Placed& object, Findings& findings);

}  // namespace strew::verify
