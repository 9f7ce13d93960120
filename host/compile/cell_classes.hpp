#pragma once

#include "host/compile/arena.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

struct CellClasses {
  rules::CellClassGrid grid;
  float max_lean = 0;      // Of any legal draw.
  bool one_level = false;  // Any two legal draws in reach of each other are on the same level.
};

/// Hints for footprints up to `largest_radius` when upright, on a grid that costs a small part of the layer's own work.
/// `outlines` holds the outlines of all the layer's zones.
CellClasses classify_cells(Arena& arena, const rules::Layer& layer, const rules::Region& outlines, float largest_radius,
                           bool packed = false);

}  // namespace strew::compile
