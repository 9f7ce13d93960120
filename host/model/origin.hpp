// The point that formats of 32-bit floats are stored about.
#pragma once

#include "host/model/scene.hpp"

namespace strew::model {

/// The scene's `origin`. By default it is 0 if floats are good to a millimetre all over the zones, and else a round
/// point near their middle, which no seed, window or rule moves. A scene with no zone takes its surfaces' outlines, and
/// failing those the lines and points that it gives.
Point3 origin_of(const Scene& scene);

}  // namespace strew::model
