// The plain geometry of one face of a mesh.
#pragma once

#include <numbers>

#include "host/model/ground.hpp"
#include "host/model/hit.hpp"
#include "host/model/point3.hpp"

namespace strew::model {

using Triangle = std::array<Point3, 3>;

inline Triangle corners_of(const Mesh& mesh, const Face& face) {
  return {mesh.vertices[face.corners[0]], mesh.vertices[face.corners[1]], mesh.vertices[face.corners[2]]};
}

/// Twice as long as the triangle's area.
inline Point3 normal_of(const Triangle& triangle) {
  return cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
}

/// True if the triangle is within 15 degrees of vertical.
inline bool is_wall(const Triangle& triangle) {
  const Point3 normal = normal_of(triangle);
  return std::abs(normal.z) <= length(normal.plan()) * (2 - std::numbers::sqrt3);
}

/// True if a face with this normal is so steep that it has no height at a point.
inline bool is_edge_on(Point3 normal) { return std::abs(normal.z) * 1e5 <= length(normal.plan()); }

/// The triangle's plane about a point in plan. The triangle must not be edge on.
inline Hit plane_at(const Triangle& triangle, Point point) {
  const Point3 normal = normal_of(triangle);
  const Point gradient = normal.plan() * (-1 / normal.z);
  return {triangle[0].z + dot(gradient, point - triangle[0].plan()), gradient};
}

}  // namespace strew::model
