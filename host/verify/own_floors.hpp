// Children on the floors of a parent's true shape, and inside their ancestors.
#pragma once

#include "host/verify/poses.hpp"

namespace strew::verify {

/// The floors of the object's support that its layer may take, on the vertical through a point.
std::vector<Hit> floors_of_support(const World& world, const Placed& object, Point point);

/// True if the footprint and `margin` about it are in the convex hull of the support's faces nearby, so that slits and
/// holes are bridged.
bool own_floors_bear(const World& world, const Placed& object, const Hit& floor, const Footprint& footprint,
                     double margin);

/// True if the object is lowered or raised until it touches its support.
bool settles(const World& world, const Placed& object);

/// The furthest that settling may move it.
double max_settling(const World& world, const Placed& object);

/// How far an object that settles has to rise to touch its support. Below 0, it has to fall.
double rise_to_touch(const World& world, const Placed& object);

/// Checks that an object that settles touches its support without cutting it, and keeps its `margin` from the walls.
Fault contact_fault(const World& world, const Placed& object, const Hit& floor);

/// Checks that the object cuts none of the ancestors whose footprints it may overlap, but for a support that it stands
/// on.
Fault kin_fault(const World& world, const Placed& object);

}  // namespace strew::verify
