// A mesh as convex pieces, for a simulator that collides nothing else.
#pragma once

#include <span>

#include "host/model/ground.hpp"

namespace strew::exports {

/// The convex hull of these points.
using Piece = std::vector<model::Point3>;

struct Hull {
  Piece corners;  // None if the points lie in one plane.
  double volume = 0;
};

Hull hull_around(std::span<const model::Point3> points);

/// Pieces whose outsides are the mesh's faces, once its solids are found. A convex solid is one piece. Elsewhere each
/// flat convex patch is the top of a piece that reaches into the solid under it, or is a thin slab if there is none.
std::vector<Piece> convex_pieces(const model::Mesh& mesh, double metres_per_unit);

}  // namespace strew::exports
