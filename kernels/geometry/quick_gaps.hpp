// Cheap tests in floats that settle most close pairs before the separating-axis test is needed. Each answers only where
// it has room to spare, so that the exact test would surely agree.
#pragma once

#include "kernels/geometry/separation.hpp"

namespace strew::rules {

enum class Nearness : std::uint8_t { kFar, kNear, kInDoubt };

/// The room that a quick test spares, as a share of the sizes of its shapes. It is far more than any test's rounding.
constexpr float kRoomToSpare = 1e-3F;

/// For numbers that are no NaN. The device has one instruction for each, which its compiler may not make of `min`.
#ifdef __CUDA_ARCH__
STREW_INLINE float quick_min(float a, float b) { return fminf(a, b); }
STREW_INLINE float quick_max(float a, float b) { return fmaxf(a, b); }
#else
STREW_INLINE float quick_min(float a, float b) { return min(a, b); }
STREW_INLINE float quick_max(float a, float b) { return max(a, b); }
#endif

/// Up to four corners, with the last repeated. Loops over them unroll, and the corners stay in registers.
struct Quad {
  static constexpr std::uint32_t size = 4;  // NOLINT(readability-identifier-naming): as a `Span` has it.
  Array<Vec<float>, 4> corners;

  STREW_HOST_DEVICE explicit Quad(Span<Vec<float>> few)
      : corners{{few[0], few[min(1U, few.size - 1)], few[min(2U, few.size - 1)], few[few.size - 1]}} {
    assert(few.size <= size);
  }

  /// Four corners that are spread round a polygon. One of a triangle's is repeated.
  static STREW_HOST_DEVICE Quad within(Span<Vec<float>> all) {
    const Array<Vec<float>, 4> spread{{all[0], all[all.size / 4], all[all.size / 2], all[3 * all.size / 4]}};
    return Quad({spread.items, size});
  }

  STREW_HOST_DEVICE Vec<float> operator[](std::uint32_t i) const { return corners[i]; }
};

/// A vector in the frame of a body that faces the unit vector `facing`.
STREW_INLINE Vec<float> in_frame(Vec<float> facing, Vec<float> v) { return {dot(facing, v), cross(facing, v)}; }

/// From a point to a segment, where `offset` is from the segment's start to the point.
STREW_INLINE float squared_distance_to_segment(Vec<float> offset, Vec<float> along) {
  const float share = quick_max(dot(offset, along), 0) / quick_max(dot(along, along), 1e-30F);
  const Vec<float> across = offset - along * quick_min(share, 1);
  return dot(across, across);
}

/// `Corners` is a `Span` or a `Quad` here and below.
template <typename Corners>
STREW_INLINE Vec<float> furthest_corner(const Corners& corners, Vec<float> axis) {
  Vec<float> best = corners[0];
  float furthest = dot(best, axis);
  for (std::uint32_t i = 1; i < corners.size; ++i) {
    const float along = dot(corners[i], axis);
    best = along > furthest ? corners[i] : best;
    furthest = quick_max(furthest, along);
  }
  return best;
}

/// Whether a point is within `distance` of a polygon, which is in the same frame.
template <typename Corners>
STREW_INLINE Nearness point_nearness(const Corners& corners, Vec<float> point, float distance, float room) {
  auto squared = static_cast<float>(kInfinity);
  bool inside = false;
  Vec<float> from = point - corners[corners.size - 1];
  for (std::uint32_t i = 0; i < corners.size; ++i) {
    const Vec<float> to = point - corners[i];
    squared = quick_min(squared, squared_distance_to_segment(from, from - to));
    // By the parity of crossings, which a short edge that rounding has turned cannot upset.
    inside ^= ((from.y > 0) ^ (to.y > 0)) & ((cross(from, to) > 0) ^ (from.y > 0));
    from = to;
  }
  const float gap = inside ? -std::sqrt(squared) : std::sqrt(squared);
  return gap > quick_max(distance, 0) + room ? Nearness::kFar
         : gap < distance - room             ? Nearness::kNear
                                             : Nearness::kInDoubt;
}

/// Whether a segment comes within `distance` of a polygon that holds its pivot. The ends are in the polygon's frame.
template <typename Corners>
STREW_INLINE Nearness segment_nearness(const Corners& corners, Vec<float> from, Vec<float> to, float distance,
                                       float room) {
  const Vec<float> along = to - from;
  const float squared_length = dot(along, along);
  if (squared_length == 0) return point_nearness(corners, from, distance, room);
  const Vec<float> way = along * (1 / std::sqrt(squared_length));
  const float side = cross(way, from);
  const Vec<float> corner = furthest_corner(corners, left_of(way) * side);
  const float gap = std::fabs(side) - std::fabs(cross(way, corner));
  if (gap > distance + room && std::fabs(side) > room) return Nearness::kFar;
  // If the corner is beyond the line, the way from the pivot to it crosses the segment.
  const float ahead = dot(corner, way);
  const bool is_beside = dot(from, way) + room < quick_min(ahead, 0) && quick_max(ahead, 0) < dot(to, way) - room;
  return is_beside && distance > 0 && gap < distance - room ? Nearness::kNear : Nearness::kInDoubt;
}

/// Where an upright polygon is, in the world's units.
struct PolygonPose {
  Vec<float> origin;
  Vec<float> facing;
  float scale = 1;
};

/// The edge of one polygon that the other lies furthest beyond.
struct WidestGap {
  float gap = 0;
  float edge_length = 0;
  float corner_to_edge = 0;  // From the other polygon's deepest corner. The polygons are no further apart.
};

template <typename Corners>
STREW_INLINE WidestGap widest_gap(const Corners& a, const PolygonPose& a_pose, const Corners& b,
                                  const PolygonPose& b_pose) {
  // All is in the frame of `b`, at its scale of 1.
  const float per_unit = 1 / b_pose.scale;
  const Vec<float> x_axis = in_frame(b_pose.facing, a_pose.facing) * (a_pose.scale * per_unit);
  const Vec<float> origin = in_frame(b_pose.facing, a_pose.origin - b_pose.origin) * per_unit;
  const auto mapped = [&](Vec<float> corner) { return origin + x_axis * corner.x + left_of(x_axis) * corner.y; };
  float widest = -static_cast<float>(kInfinity);
  Vec<float> best_from;
  Vec<float> best_along;
  Vec<float> from = mapped(a[a.size - 1]);
  for (std::uint32_t i = 0; i < a.size; ++i) {
    const Vec<float> to = mapped(a[i]);
    const Vec<float> along = to - from;
    float deepest = cross(along, b[0]);
    for (std::uint32_t j = 1; j < b.size; ++j) deepest = quick_max(deepest, cross(along, b[j]));
    const float gap = (cross(along, from) - deepest) / length(along);
    if (gap > widest) {  // Never for a repeated corner, whose gap is NaN.
      widest = gap;
      best_from = from;
      best_along = along;
    }
    from = to;
  }
  const Vec<float> corner = furthest_corner(b, left_of(best_along));
  return {widest * b_pose.scale, length(best_along) * b_pose.scale,
          std::sqrt(squared_distance_to_segment(corner - best_from, best_along)) * b_pose.scale};
}

/// Whether two polygons of three or more corners come within `distance`.
template <typename Corners>
STREW_INLINE Nearness polygon_nearness(const Corners& a, const PolygonPose& a_pose, const Corners& b,
                                       const PolygonPose& b_pose, float distance, float room) {
  // Rounding may have turned a short edge, so that its own polygon lies beyond it too.
  const auto separates = [&](const WidestGap& own) { return own.gap > distance + room && own.edge_length > 10 * room; };
  const WidestGap first = widest_gap(a, a_pose, b, b_pose);
  if (separates(first)) return Nearness::kFar;
  if (first.corner_to_edge < distance - room) return Nearness::kNear;
  const WidestGap second = widest_gap(b, b_pose, a, a_pose);  // NOLINT(readability-suspicious-call-argument)
  if (separates(second)) return Nearness::kFar;
  const bool overlap = quick_max(first.gap, second.gap) < quick_min(distance, 0) - room;
  return overlap || second.corner_to_edge < distance - room ? Nearness::kNear : Nearness::kInDoubt;
}

}  // namespace strew::rules
