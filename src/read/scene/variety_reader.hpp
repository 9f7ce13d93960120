// `balance` and `unique`, which vary the assets that a layer deals.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// For a layer that has its request and its species. Under `balance`, it gives each class the same weight.
void read_variety(const Value& item, std::size_t index, model::Scene& scene);

}  // namespace strew::scene
