// Long lists of capsules and polygons in resolved.bin. Each list, polygon and ring is a 64-bit count and then its
// items.
#pragma once

#include "src/stored/stored_rasters.hpp"

namespace strew {

void store_shapes(const std::vector<model::Capsule>& capsules, const ArrayWriter& write);
void store_shapes(const std::vector<model::Polygon>& polygons, const ArrayWriter& write);

/// Reads back a list that `store_shapes` wrote at `start`. Returns false if the bytes there hold no such list.
bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Capsule>& capsules);
bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Polygon>& polygons);

}  // namespace strew
