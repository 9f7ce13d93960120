// Long lists of capsules, polygons and features in resolved.bin. Each list, polygon and ring is a 64-bit count and then
// its items. Features are a list of their values and sizes, and then each one's lists of polygons and capsules, if any.
#pragma once

#include "src/stored/stored_rasters.hpp"

namespace strew {

void store_shapes(const std::vector<model::Capsule>& capsules, const ArrayWriter& write);
void store_shapes(const std::vector<model::Polygon>& polygons, const ArrayWriter& write);
void store_shapes(const std::vector<model::Feature>& features, const ArrayWriter& write);

/// Reads back a list that `store_shapes` wrote at `start`. Returns false if the bytes there hold no such list.
bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Capsule>& capsules);
bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Polygon>& polygons);
bool restore_shapes(const ArrayReader& arrays, std::uint64_t start, std::vector<model::Feature>& features);

}  // namespace strew
