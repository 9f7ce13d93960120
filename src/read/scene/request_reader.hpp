#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// Reads what a layer asks for: a number, a density, children, points or seats. Sets the defaults of `attempts` and
/// `yaw` that go with that. The layer has its assets. A density's value is left for later, since it may be a field.
void read_request(const Value& item, std::size_t index, const Reading& reading, model::Layer& layer);

model::GridRequest read_grid(const Value& value);

}  // namespace strew::scene
