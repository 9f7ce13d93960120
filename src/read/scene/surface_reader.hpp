#pragma once

#include "src/read/common/reading.hpp"
#include "src/read/scene/region_reader.hpp"

namespace strew::scene {

/// Sets the scene's surfaces from the entries of its `surfaces`, if there are any, and its `level_gap`.
/// With `walls_suffice`, a mesh needs no area from above.
void read_surfaces(const std::vector<Value>& entries, const std::optional<Value>& level_gap, bool walls_suffice,
                   RegionReader& regions, const Reading& reading, model::Scene& scene);

/// The names of a surface's groups and materials, each once.
std::vector<std::string> part_names(const model::Surface& surface);

/// The region that a surface's extent was merged from, with its round parts still round.
model::Region region_of(const model::Area& extent);

}  // namespace strew::scene
