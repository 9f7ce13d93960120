// Objects with a `lift`, or that tumble.
#pragma once

#include "host/verify/poses.hpp"

namespace strew::verify {

/// The height that `lift` is measured to: that of the true shape's lowest point, or of the pivot.
double lifted_height(const World& world, const Placed& object);

/// Checks the object over one floor.
Fault floating_fault(const World& world, const Placed& object, const Hit& floor);

}  // namespace strew::verify
