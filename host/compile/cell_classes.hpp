#pragma once

#include "host/compile/scene_plan.hpp"

namespace strew::compile {

struct CellClasses {
  rules::CellClassGrid grid;
  float max_lean = 0;                   // No legal draw leans more.
  bool one_level = false;               // Any two legal draws in reach of each other are on the same level.
  std::uint16_t deferred_by_parts = 0;  // The deferred tests that are best judged for each part of a square.
};

struct CellClassOptions {
  bool packed = false;
  std::uint16_t deferred_tests = 0;  // Proximities whose targets the host cannot read. Each square needs those tests.
};

/// Classifies for footprints up to `largest_radius` when upright, on a grid that costs a small part of the layer's own
/// work. `layer` is compiled from `basis`.
CellClasses classify_cells(Arena& arena, const rules::Layer& layer, const LayerBasis& basis, float largest_radius,
                           const CellClassOptions& options = {});

}  // namespace strew::compile
