// Parents and their children.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// Sets the parent and the support. Another tool's rows have no ids, so they get any parent that suits them.
void find_family(const World& world, Placed& object);

/// True if the object may overlap the other, since it stands on or sits at the other or one of its descendants.
bool may_overlap(const World& world, const Placed& object, const Placed& other);

/// Checks that no parent has more children than it may, and no seat two.
void check_families(const World& world, std::size_t layer, Findings& findings);

}  // namespace strew::verify
