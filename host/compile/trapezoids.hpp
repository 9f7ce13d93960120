#pragma once

#include "host/geometry.hpp"
#include "kernels/rules/region.hpp"

namespace strew::compile {

/// Cuts polygons at the heights of their corners. The pieces and their order do not depend on the polygons' order,
/// winding or first corner, which differ from one version of GEOS to the next.
std::vector<rules::Trapezoid> cut_into_trapezoids(const std::vector<model::Polygon>& polygons);

inline double area_of(const rules::Trapezoid& piece) {
  return (piece.top - piece.bottom) * ((piece.bottom_right - piece.bottom_left) + (piece.top_right - piece.top_left)) /
         2;
}

inline double area_of(const std::vector<rules::Trapezoid>& pieces) {
  double total = 0;
  for (const rules::Trapezoid& piece : pieces) total += area_of(piece);
  return total;
}

}  // namespace strew::compile
