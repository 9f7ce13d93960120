// The point that formats of 32-bit floats are stored about.
#pragma once

#include "host/model/scene.hpp"

namespace strew::exports {

/// For what lies within the bounds and heights: 0 if floats are good to a millimetre there, else a round point near the
/// middle.
model::Point3 origin_for(const model::Scene& scene, const model::Bounds& bounds, model::Range<double> z = {});

/// The origin for the scene's zones, which no seed, window or rule moves. A scene with no zone takes its surfaces'
/// outlines, and failing those the points that it gives.
model::Point3 default_origin(const model::Scene& scene);

}  // namespace strew::exports
