// The rule `around: {in_sight}`.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Checks that no wall, solid obstacle, edge of the floor or outline of the zone is between a child and its parent.
void check_sight(const World& world, const Placed& child, Findings& findings);

}  // namespace strew::verify
