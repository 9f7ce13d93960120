#include "host/verify/convex_sets.hpp"

namespace strew::verify {
namespace {

Point3 nearest_of_segment(Point3 a, Point3 b) {
  const Point3 along = b - a;
  return dot(along, along) == 0 ? a : a + along * std::clamp(-dot(a, along) / dot(along, along), 0.0, 1.0);
}

Point3 furthest_corner(const Triangle& triangle, Point3 way) {
  return std::ranges::max(triangle, {}, [&](Point3 corner) { return dot(corner, way); });
}

Triangle sides_of(const Triangle& triangle) {
  return {triangle[1] - triangle[0], triangle[2] - triangle[1], triangle[0] - triangle[2]};
}

}  // namespace

Point3 nearest_of_triangle(const Triangle& triangle) {
  const auto [a, b, c] = triangle;
  const Point3 normal = normal_of(triangle);
  const double square = dot(normal, normal);
  // The normal of a sliver is only rounding.
  if (square > 1e-20 * dot(b - a, b - a) * dot(c - a, c - a) && dot(cross(a, b - a), normal) > 0 &&
      dot(cross(b, c - b), normal) > 0 && dot(cross(c, a - c), normal) > 0)
    return normal * (dot(a, normal) / square);
  return std::ranges::min({nearest_of_segment(a, b), nearest_of_segment(b, c), nearest_of_segment(c, a)}, {},
                          [](Point3 point) { return dot(point, point); });
}

double distance_to_triangle(const Triangle& triangle, Point3 point) {
  return length(nearest_of_triangle({triangle[0] - point, triangle[1] - point, triangle[2] - point}));
}

bool encloses_origin(const Triangle& base, Point3 apex) {
  const auto [a, b, c] = base;
  const std::array volumes{-dot(a, cross(b, c)), dot(apex, cross(a, b)), dot(apex, cross(b, c)),
                           dot(apex, cross(c, a))};
  const double size = std::max({length(a), length(b), length(c), length(apex)});
  const double rounding = 1e-15 * size * size * size;
  return std::ranges::min(volumes) > rounding || std::ranges::max(volumes) < -rounding;
}

bool triangles_closer_than(const Triangle& a, const Triangle& b, double distance) {
  return reaches_origin_in_space([&](Point3 way) { return furthest_corner(a, way) - furthest_corner(b, way * -1); },
                                 distance);
}

bool triangles_cut(const Triangle& a, const Triangle& b, double depth) {
  bool has_axis = false;
  const auto parts = [&](Point3 axis) {
    if (axis == Point3{}) return false;
    has_axis = true;
    const auto overlap = [&](Point3 way) { return dot(furthest_corner(a, way) - furthest_corner(b, way * -1), way); };
    return std::min(overlap(axis), overlap(axis * -1)) <= depth * length(axis);
  };
  if (parts(normal_of(a)) || parts(normal_of(b))) return false;
  for (const Point3 one : sides_of(a)) {
    if (std::ranges::any_of(sides_of(b), [&](Point3 other) { return parts(cross(one, other)); })) return false;
  }
  return has_axis;
}

}  // namespace strew::verify
