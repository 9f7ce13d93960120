// How a row stands on its ground.
#pragma once

#include "host/verify/world.hpp"

namespace strew::verify {

/// The ground that the object stands on, or should: the top of its support, or its layer's floor nearest to its base.
std::optional<Hit> floor_of(const World& world, const Placed& object);

/// The floors at the object's own height on every side of its pivot, which differ on a crease or a seam.
std::vector<Hit> floors_about(const World& world, const Placed& object);

/// Under `rest: stable`, the stance that best fits the row's rotation and one of the floors under it.
const model::Stance* stance_on_floor(const World& world, const Placed& object);

/// Another tool's row has no tilt, surface or clearance, and perhaps no z (NaN): gives it those that its layer asks
/// for.
void complete(const World& world, const Placed& object, Row& row);

/// The heights of a point on the object's floor.
Heights level_of(const World& world, const Placed& object, const Hit& floor);

/// A free object counts as a point at its pivot, on no deck.
Heights heights_on(const World& world, const Placed& object, const std::optional<Hit>& floor);

/// Checks every ground constraint but masks and context, and the species' lean, sink, slope and altitude.
void check_standing(const World& world, const Placed& object, Findings& findings);

}  // namespace strew::verify
