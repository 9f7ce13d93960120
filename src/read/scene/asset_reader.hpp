#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// An entry of `assets` whose keys are checked. Where its `mesh` is a pattern, `match` is one of the files.
model::Asset read_asset(const Value& entry, const Reading& reading, const std::filesystem::path& match = {});

/// Warns of each mesh that a layer uses whose size or pivot looks like a mistake. `entries` are by asset.
void warn_of_odd_meshes(const std::vector<Value>& entries, const Reading& reading);

}  // namespace strew::scene
