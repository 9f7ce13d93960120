#pragma once

#include <span>
#include <tuple>

#include "host/model/geometry.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::compile {

/// Appends a polygon's rings to `corners`, each with its first corner again at its end, and cuts it at the heights of
/// its corners. The pieces do not depend on its winding or first corner, which differ between versions of GEOS.
void cut_into_pieces(const model::Polygon& polygon, std::vector<rules::Vec<double>>& corners,
                     std::vector<rules::Piece>& pieces);

/// The pieces that `cut_into_pieces` gives for all the polygons, in canonical order.
std::vector<rules::Trapezoid> cut_into_trapezoids(const std::vector<model::Polygon>& polygons);

/// What trapezoids are sorted by. Draws follow this order, so it must not depend on that of the polygons.
inline auto canonical_key(const rules::Trapezoid& piece) {
  return std::tie(piece.bottom, piece.bottom_left, piece.top, piece.top_left, piece.bottom_right, piece.top_right);
}

using rules::area_of;

inline double area_of(const std::vector<rules::Trapezoid>& pieces) {
  double total = 0;
  for (const rules::Trapezoid& piece : pieces) total += area_of(piece);
  return total;
}

}  // namespace strew::compile
