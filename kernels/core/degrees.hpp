// The sine and cosine of an angle that a user gave in degrees.
#pragma once

#include <cmath>
#include <numbers>

#include "kernels/core/portable.hpp"

namespace strew::rules {

/// (cos, sin) to a double's precision, exact at right angles, and the same with every maths library. `Pair` has an `x`
/// and a `y`.
template <typename Pair>
STREW_HOST_DEVICE Pair direction_at(double degrees) {
  const double quarters = std::round(degrees / 90);
  const double x = (degrees - 90 * quarters) * (std::numbers::pi / 180);
  Pair series{1, 1};
  for (int n = 20; n > 0; n -= 2) {
    series = {1 - series.x * x * x / (n * (n - 1)), 1 - series.y * x * x / (n * (n + 1))};
  }
  Pair way{series.x, series.y * x};
  for (int turns = static_cast<int>(quarters - 4 * std::floor(quarters / 4)); turns > 0; --turns)
    way = {0 - way.y, way.x};
  return way;
}

}  // namespace strew::rules
