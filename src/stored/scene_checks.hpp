#pragma once

#include "host/model/scene.hpp"

namespace strew {

/// True if every index and size in a scene that was read back from a folder is in range.
bool is_sound(const model::Scene& scene);

}  // namespace strew
