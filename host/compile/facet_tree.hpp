#pragma once

#include "host/compile/arena.hpp"
#include "host/model/ground.hpp"
#include "kernels/geometry/solid.hpp"

namespace strew::compile {

/// The faces and caps of a mesh that has some, measured from `origin`. The tree is the same on every machine.
rules::FacetTree facet_tree_of(Arena& arena, const model::Mesh& mesh, model::Point3 origin = {});

inline rules::Point3 point_of(model::Point3 point) { return {point.x, point.y, point.z}; }

}  // namespace strew::compile
