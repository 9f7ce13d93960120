#pragma once

#include "src/read/shapes/features.hpp"

namespace strew::scene {

/// What a shape is for, which decides what a drawing's closed lines are where the shape does not say.
enum class Use : std::uint8_t { kZone, kObstacle };

/// One shape of any kind, as valid geometry.
Shapes read_shape(const Value& shape, Use use, const Reading& reading);

/// A shape in a map that has other keys too. `kind_entry` is what checking the map's keys gave.
Shapes read_shape(const Value& shape, const std::optional<Value>& kind_entry, Use use, const Reading& reading);

}  // namespace strew::scene
