// Compiles the outline of a zone of very many corners to the packed form, which the rules treat as the plain one.
#pragma once

#include <span>

#include "host/compile/arena.hpp"
#include "host/model/geometry.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::compile {

/// True for an area's outline that has circles, or that would take much more memory as strokes and trapezoids.
bool needs_packing(const model::Region& outline);

/// Packs areas' outlines, whose capsules stand for the polygons inscribed in them.
rules::Region packed_region(Arena& arena, std::span<const model::Region* const> outlines, double metres_per_unit);

}  // namespace strew::compile
