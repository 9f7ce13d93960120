// Objects under `rest: stable`.
#pragma once

#include "host/verify/poses.hpp"

namespace strew::verify {

/// Checks that an object with a stance lies on its lowest points, and would not tip over on this floor.
Fault resting_fault(const World& world, const Placed& object, const Hit& floor);

}  // namespace strew::verify
