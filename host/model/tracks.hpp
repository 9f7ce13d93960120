// Lays the tracks of an `along` layer. Draws and stored folders depend on every bit of them.
#pragma once

#include "host/model/scene.hpp"

namespace strew::model {

/// Gives an `along` layer its `tracks`, and leaves any other as it is. All else of the layer must be settled. Throws
/// `InputError` if the options do not suit the shape, or go past a limit.
void lay_tracks(const Scene& scene, Layer& layer);

}  // namespace strew::model
