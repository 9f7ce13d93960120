// Bounds on a mask over a box of the ground, by interval arithmetic, for cell classes. They hold for every seed.
#pragma once

#include "kernels/geometry/raster_bounds.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

struct MaskBounds {
  double min = 0;
  double max = 1;
  bool may_narrow = false;  // A part of the box may be all 0 or all 1, and its bounds may show it.
};

MaskBounds mask_bounds(const rules::Layer& layer, const Box& box);

}  // namespace strew::compile
