#pragma once

#include "host/scene.hpp"
#include "src/scene/polygon_tools.hpp"
#include "src/scene/yaml_value.hpp"

namespace strew::scene {

/// An entry of `assets`.
model::Asset read_asset(const Value& entry, const PolygonTools& tools);

}  // namespace strew::scene
