// Arithmetic on axis-aligned boxes of ticks, for the host. A box includes both its ends.
#pragma once

#include "kernels/geometry/position.hpp"

namespace strew {

using rules::Box;

constexpr Box kNoBox{{rules::kFarTicks, rules::kFarTicks}, {-rules::kFarTicks, -rules::kFarTicks}};

inline bool is_empty(const Box& box) { return box.low.x > box.high.x || box.low.y > box.high.y; }

inline bool covers(const Box& outer, const Box& inner) {
  return is_empty(inner) || (holds(outer, inner.low) && holds(outer, inner.high));
}

inline bool is_everywhere(const Box& box) { return covers(box, rules::everywhere()); }

inline Box overlap(const Box& a, const Box& b) {
  const Box both{{rules::max(a.low.x, b.low.x), rules::max(a.low.y, b.low.y)},
                 {rules::min(a.high.x, b.high.x), rules::min(a.high.y, b.high.y)}};
  return is_empty(both) ? kNoBox : both;
}

/// The box with `ticks` more on every side, or fewer if negative. Sides that are beyond the world stay there.
inline Box grown(const Box& box, std::int64_t ticks) {
  if (is_empty(box)) return kNoBox;
  const auto moved = [](std::int64_t side, std::int64_t by) {
    return std::abs(side) >= rules::kFarTicks ? side : side + by;
  };
  return overlap(
      {{moved(box.low.x, -ticks), moved(box.low.y, -ticks)}, {moved(box.high.x, ticks), moved(box.high.y, ticks)}},
      rules::everywhere());
}

/// Moves out beyond the world each side of `box` that is at or past the same side of `bounds`.
inline Box opened(const Box& box, const Box& bounds) {
  if (covers(box, bounds)) return rules::everywhere();
  constexpr std::int64_t kFar = rules::kFarTicks;
  return {{box.low.x <= bounds.low.x ? -kFar : box.low.x, box.low.y <= bounds.low.y ? -kFar : box.low.y},
          {box.high.x >= bounds.high.x ? kFar : box.high.x, box.high.y >= bounds.high.y ? kFar : box.high.y}};
}

inline rules::Position middle_of(const Box& box) {
  return {(box.low.x + box.high.x) / 2, (box.low.y + box.high.y) / 2};
}

/// In square units.
inline double area_of(const Box& box) {
  const rules::Vec<double> size = rules::to_units<double>(box.high - box.low + rules::Position{1, 1});
  return is_empty(box) ? 0 : size.x * size.y;
}

/// More ticks than any rule that goes by this distance can reach, rounding included.
inline std::int64_t ticks_over(double distance) {
  return static_cast<std::int64_t>(rules::min(distance, 4 * rules::kLargestCoordinate) * 1.001 * rules::kTicksPerUnit) +
         16384;
}

inline std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  assert(divisor > 0);
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The columns and rows of the world's squares of `side` ticks that the box meets.
inline Box squares_of(const Box& box, std::int64_t side) {
  if (is_empty(box)) return kNoBox;
  return {{floor_divide(box.low.x, side), floor_divide(box.low.y, side)},
          {floor_divide(box.high.x, side), floor_divide(box.high.y, side)}};
}

/// The box of ticks that a box of the world's squares covers: the inverse of `squares_of`.
inline Box ticks_of(const Box& squares, std::int64_t side) {
  if (is_empty(squares)) return kNoBox;
  return {squares.low * side, (squares.high + rules::Position{1, 1}) * side - rules::Position{1, 1}};
}

}  // namespace strew
