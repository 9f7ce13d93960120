// Vectors, boxes and fixed-point positions. A position is a whole number of ticks, so differences are exact at any map
// coordinate.
#pragma once

#include "kernels/core/portable.hpp"

namespace strew::rules {

/// Fixed for every scene: a step that followed the extent would let one edit move everything.
constexpr double kTicksPerUnit = 1 << 24;

/// Up to twice this, a double holds every tick exactly.
constexpr double kLargestCoordinate = 1 << 28;

template <typename T>
struct Vec {
  T x{};
  T y{};

  friend STREW_HOST_DEVICE Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
  friend STREW_HOST_DEVICE Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
  friend STREW_HOST_DEVICE Vec operator-(Vec a) { return {-a.x, -a.y}; }
  friend STREW_HOST_DEVICE Vec operator*(Vec a, T factor) { return {a.x * factor, a.y * factor}; }
  friend STREW_HOST_DEVICE T dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
  friend STREW_HOST_DEVICE T cross(Vec a, Vec b) { return a.x * b.y - a.y * b.x; }
};

template <typename T>
STREW_HOST_DEVICE T length(Vec<T> v) {
  return std::sqrt(dot(v, v));
}

/// A quarter turn anticlockwise.
template <typename T>
STREW_HOST_DEVICE Vec<T> left_of(Vec<T> v) {
  return {-v.y, v.x};
}

using Position = Vec<std::int64_t>;

template <typename T, typename From>
STREW_HOST_DEVICE Vec<T> convert(Vec<From> v) {
  return {static_cast<T>(v.x), static_cast<T>(v.y)};
}

template <typename T>
STREW_HOST_DEVICE Vec<T> to_units(Position ticks) {
  return convert<T>(ticks) * static_cast<T>(1 / kTicksPerUnit);
}

/// Within one tick of `units`.
STREW_HOST_DEVICE Position to_ticks(Vec<double> units) { return convert<std::int64_t>(units * kTicksPerUnit); }

STREW_HOST_DEVICE Position nearest_ticks(Vec<double> units) {
  return convert<std::int64_t>(
      Vec<double>{std::floor(units.x * kTicksPerUnit + 0.5), std::floor(units.y * kTicksPerUnit + 0.5)});
}

/// More ticks than `distance`, with room for a float's rounding: for searches, which must not come up short.
STREW_HOST_DEVICE std::int64_t ticks_beyond(float distance) {
  return static_cast<std::int64_t>(distance * static_cast<float>(kTicksPerUnit * 1.0001)) + 4;
}

struct Box {
  Position low;
  Position high;
};

/// Beyond every pivot, with room to grow by any distance.
constexpr std::int64_t kFarTicks = std::int64_t{1} << 58;

STREW_HOST_DEVICE Box everywhere() { return {{-kFarTicks, -kFarTicks}, {kFarTicks, kFarTicks}}; }

STREW_HOST_DEVICE Box box_about(Position centre, std::int64_t reach) {
  return {centre - Position{reach, reach}, centre + Position{reach, reach}};
}

STREW_HOST_DEVICE bool holds(const Box& box, Position at) {
  return at.x >= box.low.x && at.y >= box.low.y && at.x <= box.high.x && at.y <= box.high.y;
}

STREW_HOST_DEVICE Box merged(const Box& a, const Box& b) {
  return {{min(a.low.x, b.low.x), min(a.low.y, b.low.y)}, {max(a.high.x, b.high.x), max(a.high.y, b.high.y)}};
}

}  // namespace strew::rules
