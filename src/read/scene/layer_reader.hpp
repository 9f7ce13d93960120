#pragma once

#include "src/read/scene/field_reader.hpp"

namespace strew::scene {

/// Checks the keys of an item of `layers`, and gives its `name` entry.
Value layer_name(const Value& item);

/// Fills in the scene's layers, which have been declared.
void read_layers(const std::vector<Value>& items, RegionReader& regions, FieldReader& fields, const Reading& reading,
                 model::Scene& scene);

}  // namespace strew::scene
