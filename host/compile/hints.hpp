#pragma once

#include "host/compile/arena.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::compile {

/// Hints for footprints up to `largest_radius`, on a grid that costs a small part of the layer's own work. `outlines`
/// holds the outlines of all the layer's zones.
rules::HintGrid compile_hints(Arena& arena, const rules::Layer& layer, const rules::Region& outlines,
                              float largest_radius);

}  // namespace strew::compile
