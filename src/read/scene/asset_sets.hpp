// Sets of assets: an entry of `assets` whose `mesh` is a pattern.
#pragma once

#include "src/read/common/reading.hpp"

namespace strew::scene {

/// The asset of an entry, or if it is a set, one for each file, in order of path. Throws InputError past `room`.
std::vector<model::Asset> read_asset_or_set(const Value& entry, std::size_t room, const Reading& reading);

/// The asset of this name, or all those of the set. Throws InputError if there is neither.
std::vector<std::size_t> assets_named(const model::Scene& scene, const std::string& name, const Location& where);

}  // namespace strew::scene
