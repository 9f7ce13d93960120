#pragma once

#include "src/scene/reading.hpp"

namespace strew::scene {

/// One shape of any kind, as valid geometry. `other_keys` are those that the map may hold beside the shape's own.
model::Region read_shape(const Value& shape, const Reading& reading, const std::vector<std::string>& other_keys = {});

}  // namespace strew::scene
