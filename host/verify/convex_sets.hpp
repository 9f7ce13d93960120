// Distances between convex sets in three dimensions.
#pragma once

#include "host/model/triangle.hpp"

namespace strew::verify {

using model::Point3;
using model::Triangle;

/// The point of a triangle that is nearest to the origin. The triangle may have no area.
Point3 nearest_of_triangle(const Triangle& triangle);

double distance_to_triangle(const Triangle& triangle, Point3 point);

/// True if the origin is surely inside the tetrahedron.
bool encloses_origin(const Triangle& base, Point3 apex);

/// True if the convex set with this support function surely comes within `distance` of the origin, or holds it
/// (Gilbert, Johnson and Keerthi, 1988). Each step narrows a lower and an upper bound on its distance.
template <typename Furthest>
bool reaches_origin_in_space(Furthest furthest, double distance) {
  Point3 nearest = furthest(Point3{0.3, 0.4, 0.5});
  Triangle face{nearest, nearest, nearest};
  for (int step = 0; step < 100; ++step) {
    const double at_most = length(nearest);
    if (at_most < distance || at_most <= 1e-13 * length(face[0])) return true;
    const Point3 next = furthest(nearest * -1);
    const double at_least = dot(next, nearest) / at_most;
    if (at_least > distance) return false;
    if (at_least <= 0 && encloses_origin(face, next)) return true;
    double best = at_most;
    for (const Triangle& other :
         {Triangle{next, face[0], face[1]}, Triangle{next, face[0], face[2]}, Triangle{next, face[1], face[2]}}) {
      const Point3 point = nearest_of_triangle(other);
      if (length(point) >= best) continue;
      best = length(point);
      nearest = point;
      face = other;
    }
    if (best >= at_most) return false;
  }
  return false;
}

bool triangles_closer_than(const Triangle& a, const Triangle& b, double distance);

/// True if no shift as short as `depth` takes the triangles apart.
bool triangles_cut(const Triangle& a, const Triangle& b, double depth);

}  // namespace strew::verify
