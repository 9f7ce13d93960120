#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// It decides what a drawing's closed lines are, where the shape does not say.
enum class Use : std::uint8_t { kZone, kObstacle };

/// One shape of any kind, as valid geometry. `other_keys` are those that the map may hold beside the shape's own.
model::Region read_shape(const Value& shape, Use use, const Reading& reading,
                         const std::vector<std::string>& other_keys = {});

}  // namespace strew::scene
