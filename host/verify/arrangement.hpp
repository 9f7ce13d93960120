// Where a row must be, and which way it must face, because of its parent, its list, its lattice or its line.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

void check_arrangement(const World& world, const Placed& object, Findings& findings);

}  // namespace strew::verify
