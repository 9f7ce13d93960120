#pragma once

#include <cmath>
#include <numbers>

#include "host/model/geometry.hpp"
#include "kernels/core/degrees.hpp"

namespace strew::model {

inline Point direction_at(double degrees) { return rules::direction_at<Point>(degrees); }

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
