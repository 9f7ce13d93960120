// Cuts a mesh to a rectangle of the plan.
#pragma once

#include <span>

#include "src/write/export/looks/shape.hpp"

namespace strew::exports {

/// What lies over the rectangle of these triangles of the submesh. A wall on a high edge is left out, since it is on
/// the low edge of the next rectangle.
Submesh clipped(const Submesh& submesh, std::span<const Triangle> triangles, const model::Bounds& bounds);

}  // namespace strew::exports
