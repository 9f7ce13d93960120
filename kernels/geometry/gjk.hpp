// Whether two convex shapes in space come within a distance of each other (Gilbert, Johnson and Keerthi, 1988).
#pragma once

#include "kernels/geometry/vec3.hpp"

namespace strew::rules {

/// Up to three points of the shapes' difference, whose hull holds the nearest point to the origin that is known.
class Simplex {
 public:
  /// Takes one more point, keeps only those that the nearest point needs, and returns that point.
  STREW_OUT_OF_LINE Point3 add(Point3 added) {
    Point3 nearest = added;
    std::uint32_t needed = 0;
    const auto offer = [&](Point3 point, std::uint32_t others) {
      if (dot(point, point) >= dot(nearest, nearest)) return;
      nearest = point;
      needed = others;
    };
    if (size_ == 3 && encloses_origin(added)) return {};
    STREW_ROLLED
    for (std::uint32_t i = 0; i < size_; ++i) {
      const Point3 u = points_[i] - added;
      if (const double along = -dot(added, u); along > 0 && along < dot(u, u))
        offer(added + u * (along / dot(u, u)), 1U << i);
      STREW_ROLLED
      for (std::uint32_t j = 0; j < i; ++j) {
        const Point3 v = points_[j] - added;
        const Point3 normal = cross(u, v);
        const double s = dot(cross(v, added), normal);
        const double t = dot(cross(added, u), normal);
        if (const double whole = dot(normal, normal); s > 0 && t > 0 && s + t < whole)
          offer(added + u * (s / whole) + v * (t / whole), (1U << i) | (1U << j));
      }
    }
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < size_; ++i) {
      if (((needed >> i) & 1U) != 0) points_[kept++] = points_[i];
    }
    points_[kept] = added;
    size_ = kept + 1;
    return nearest;
  }

 private:
  STREW_HOST_DEVICE bool encloses_origin(Point3 added) const {
    const Point3 u = points_[0] - added;
    const Point3 v = points_[1] - added;
    const Point3 w = points_[2] - added;
    const double volume = dot(u, cross(v, w));
    // A flat tetrahedron's signs are only rounding.
    if (volume * volume <= 1e-24 * dot(u, u) * dot(v, v) * dot(w, w)) return false;
    const Point3 shares =
        Point3{dot(added, cross(v, w)), dot(added, cross(w, u)), dot(added, cross(u, v))} * (-1 / volume);
    return shares.x >= 0 && shares.y >= 0 && shares.z >= 0 && shares.x + shares.y + shares.z <= 1;
  }

  Array<Point3, 3> points_;
  std::uint32_t size_ = 0;
};

/// True if the shapes come within `distance`. Each has `furthest(way)`, its support point. `way` is a guess at the
/// direction from `a` to `b`. Either answer has a proof, a pair of points or an axis; without one it is `if_unsure`.
template <typename A, typename B>
STREW_HOST_DEVICE bool convex_near(const A& a, const B& b, Point3 way, double distance, bool if_unsure = true) {
  constexpr int kMaxSteps = 48;
  if (distance < 0) return false;
  Simplex simplex;
  if (dot(way, way) == 0) way.z = 1;
  STREW_ROLLED
  for (int step = 0; step < kMaxSteps; ++step) {
    const Point3 point = b.furthest(-way) - a.furthest(way);
    const double gap = dot(point, way);
    if (gap > 0 && gap * gap > distance * distance * dot(way, way)) return false;
    way = simplex.add(point);
    if (dot(way, way) <= distance * distance) return true;
  }
  return if_unsure;
}

struct Triangle {
  Array<Point3, 3> corners;

  /// Twice as long as its area.
  STREW_HOST_DEVICE Point3 normal() const { return cross(corners[1] - corners[0], corners[2] - corners[0]); }

  STREW_HOST_DEVICE Point3 furthest(Point3 way) const {
    const Point3 better = dot(way, corners[1]) > dot(way, corners[0]) ? corners[1] : corners[0];
    return dot(way, corners[2]) > dot(way, better) ? corners[2] : better;
  }

  STREW_HOST_DEVICE Box3<double> box() const {
    const auto [a, b, c] = corners.items;
    return box_between({min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y)), min(a.z, min(b.z, c.z))},
                       {max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y)), max(a.z, max(b.z, c.z))});
  }
};

}  // namespace strew::rules
