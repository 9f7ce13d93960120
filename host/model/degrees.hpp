#pragma once

#include <cmath>
#include <numbers>

#include "host/model/geometry.hpp"

namespace strew::model {

/// (cos, sin) to a double's precision, exact at right angles, and the same with every maths library.
inline Point direction_at(double degrees) {
  const double quarters = std::round(degrees / 90);
  const double x = (degrees - 90 * quarters) * (std::numbers::pi / 180);
  Point series{1, 1};
  for (int n = 20; n > 0; n -= 2) {
    series = {1 - series.x * x * x / (n * (n - 1)), 1 - series.y * x * x / (n * (n + 1))};
  }
  Point way{series.x, series.y * x};
  for (int turns = static_cast<int>(std::fmod(quarters, 4) + 4) % 4; turns > 0; --turns) way = {0 - way.y, way.x};
  return way;
}

constexpr std::size_t kTangents = 64;

/// The polygon whose sides touch a convex shape in evenly spread directions, the axes among them.
template <typename Support>
Ring tangent_polygon(Support support) {
  Ring corners;
  for (std::size_t i = 0; i < kTangents; ++i) {
    const Point a = direction_at(360.0 * static_cast<double>(i) / kTangents);
    const Point b = direction_at(360.0 * static_cast<double>(i + 1) / kTangents);
    const double sine = a.x * b.y - a.y * b.x;
    corners.push_back({(support(a) * b.y - support(b) * a.y) / sine, (support(b) * a.x - support(a) * b.x) / sine});
  }
  return corners;
}

}  // namespace strew::model
