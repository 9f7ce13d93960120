// Arithmetic on the scene model's points in space.
#pragma once

#include <cmath>

#include "host/model/geometry.hpp"

namespace strew::model {

inline Point3 operator+(Point3 a, Point3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point3 operator-(Point3 a, Point3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point3 operator*(Point3 a, double factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline double dot(Point3 a, Point3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Point3 a) { return std::sqrt(dot(a, a)); }

inline Point3 cross(Point3 a, Point3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Along the normal of a triangle, and as long as its area.
inline Point3 vector_area(Point3 a, Point3 b, Point3 c) { return cross(b - a, c - a) * 0.5; }

}  // namespace strew::model
