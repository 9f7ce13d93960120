#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::compile {

struct CellClasses {
  rules::CellClassGrid grid;
  float max_lean = 0;      // No legal draw leans more.
  bool one_level = false;  // Any two legal draws in reach of each other are on the same level.
};

/// Classifies for footprints up to `largest_radius` when upright, on a grid that costs a small part of the layer's own
/// work. `layer` is compiled from `basis`.
CellClasses classify_cells(Arena& arena, const rules::Layer& layer, const LayerBasis& basis, float largest_radius,
                           bool packed = false);

}  // namespace strew::compile
