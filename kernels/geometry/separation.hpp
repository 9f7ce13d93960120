// The separating-axis test (SAT), extended to decide exactly whether two convex shapes are a given distance apart.
#pragma once

#include "kernels/geometry/position.hpp"

namespace strew::rules {

/// A convex shape under a 2x2 map and a shift, grown by a margin.
template <typename T>
struct Convex {
  Span<Vec<float>> corners;  // Anticlockwise. One for a point or disc, two for a segment.
  bool half_disc = false;    // The corners are then (-r, 0), (r, 0) and the arc's centre; it bulges to +y.
  Vec<T> origin;
  Vec<T> x_axis;
  Vec<T> y_axis;
  T margin = 0;

  STREW_HOST_DEVICE Vec<T> corner(std::uint32_t i) const {
    return origin + x_axis * static_cast<T>(corners[i].x) + y_axis * static_cast<T>(corners[i].y);
  }

  /// The largest projection on `axis`, margin aside.
  STREW_HOST_DEVICE T support(Vec<T> axis) const {
    const Vec<T> local{dot(axis, x_axis), dot(axis, y_axis)};
    T best = dot(local, convert<T>(corners[0]));
    for (std::uint32_t i = 1; i < corners.size; ++i) best = max(best, dot(local, convert<T>(corners[i])));
    if (half_disc && local.y > 0) best = static_cast<T>(corners[1].x) * std::sqrt(dot(local, local));
    return dot(axis, origin) + best;
  }

  /// The largest projection on `axis`, margin included.
  STREW_HOST_DEVICE T extent(Vec<T> axis) const { return support(axis) + margin * length(axis); }
};

/// True if `b` lies more than `gap` beyond `a` along `axis`, which may have any length.
template <typename T>
STREW_HOST_DEVICE bool separates(Vec<T> axis, const Convex<T>& a, const Convex<T>& b, T gap) {
  return -b.support(-axis) - a.support(axis) > gap * std::sqrt(dot(axis, axis));
}

template <typename T>
STREW_HOST_DEVICE bool an_edge_separates(const Convex<T>& a, const Convex<T>& b, T gap) {
  if (a.corners.size < 2) return false;
  Vec<T> from = a.corner(a.corners.size - 1);
  for (std::uint32_t i = 0; i < a.corners.size; ++i) {
    const Vec<T> to = a.corner(i);
    if (separates({to.y - from.y, from.x - to.x}, a, b, gap)) return true;
    from = to;
  }
  return false;
}

/// Shapes whose nearest points lie on no straight edge are furthest apart along the line through those points.
template <typename T>
STREW_HOST_DEVICE bool corners_separate(const Convex<T>& a, const Convex<T>& b, T gap) {
  const bool has_arc = a.half_disc || b.half_disc;
  Vec<T> shortest = b.corner(0) - a.corner(0);
  for (std::uint32_t i = 0; i < a.corners.size; ++i) {
    const Vec<T> from = a.corner(i);
    for (std::uint32_t j = 0; j < b.corners.size; ++j) {
      const Vec<T> axis = b.corner(j) - from;
      if (has_arc && separates(axis, a, b, gap)) return true;
      if (dot(axis, axis) < dot(shortest, shortest)) shortest = axis;
    }
  }
  // Corners that coincide offer no axis. If the shapes have no others, any axis will do.
  return separates(dot(shortest, shortest) > 0 ? shortest : Vec<T>{1, 0}, a, b, gap);
}

/// True if the shapes are more than `gap` apart. A negative gap allows an overlap of up to that depth.
template <typename T>
STREW_HOST_DEVICE bool apart(const Convex<T>& a, const Convex<T>& b, T gap) {
  const T grown = gap + (a.margin + b.margin);
  return an_edge_separates(a, b, grown) || an_edge_separates(b, a, grown) || corners_separate(a, b, grown);
}

/// True if a point at `offset` from a rectangle's middle is within `distance` of it.
STREW_HOST_DEVICE bool near_rectangle(Vec<float> offset, Vec<float> facing, Vec<float> half, float distance) {
  const Vec<float> beyond{max(std::fabs(dot(facing, offset)) - half.x, 0.0F),
                          max(std::fabs(cross(facing, offset)) - half.y, 0.0F)};
  return dot(beyond, beyond) <= distance * distance;
}

/// The widest gap between two rectangles along their four axes; negative where they overlap. If the gap is positive,
/// their distance is between 1 and sqrt(2) times the gap.
STREW_HOST_DEVICE float rectangle_gap(Vec<float> offset, Vec<float> a_facing, Vec<float> a_half, Vec<float> b_facing,
                                      Vec<float> b_half) {
  const float c = std::fabs(dot(a_facing, b_facing));
  const float s = std::fabs(cross(a_facing, b_facing));
  const float a_along = std::fabs(dot(a_facing, offset)) - (a_half.x + b_half.x * c + b_half.y * s);
  const float a_across = std::fabs(cross(a_facing, offset)) - (a_half.y + b_half.x * s + b_half.y * c);
  const float b_along = std::fabs(dot(b_facing, offset)) - (b_half.x + a_half.x * c + a_half.y * s);
  const float b_across = std::fabs(cross(b_facing, offset)) - (b_half.y + a_half.x * s + a_half.y * c);
  return max(max(a_along, a_across), max(b_along, b_across));
}

}  // namespace strew::rules
