#pragma once

#include "src/read/common/reading.hpp"
#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// Checks the keys of an item of `layers`, and gives its `name` entry.
Value layer_name(const Value& item);

/// Fills in the scene's layer `index`, which has been declared.
void read_layer(const Value& item, std::size_t index, RegionReader& regions, const Reading& reading,
                model::Scene& scene);

}  // namespace strew::scene
