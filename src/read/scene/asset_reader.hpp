#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// An entry of `assets`.
model::Asset read_asset(const Value& entry, const Reading& reading);

/// Warns of each mesh that a layer uses whose size or pivot looks like a mistake. `entries` are by asset.
void warn_of_odd_meshes(const std::vector<Value>& entries, const Reading& reading);

}  // namespace strew::scene
