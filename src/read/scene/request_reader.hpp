#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// What a layer asks for and how often it tries: a number, a density, children, points or seats. It has its assets.
void read_request(const Value& item, std::size_t index, const Reading& reading, model::Layer& layer);

model::GridRequest read_grid(const Value& value);

}  // namespace strew::scene
