// The storeys that the viewer lists, and the panels of them that it and the floor plan draw.
#pragma once

#include "src/write/preview/levels.hpp"

namespace strew::exports {

/// Calls its argument for each row.
using ForEachRow = std::function<void(const std::function<void(const Row&)>&)>;

/// The preview's levels, split so that level floors 2 m or more apart are in different storeys. Both lists run from the
/// bottom up.
struct Storeys {
  std::vector<preview::Level> levels;
  std::vector<preview::Level> panels;  // Storeys that do not lie over one another share one.
  std::vector<std::size_t> panel_of;   // By level.
};

/// A floor of a mesh makes a storey only if a row stands on it, since most level faces are roofs and furniture.
Storeys find_storeys(const model::Scene& scene, const ForEachRow& for_each_row);

}  // namespace strew::exports
