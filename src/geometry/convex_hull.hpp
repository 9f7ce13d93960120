// The convex hull of points in space.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "host/model/point3.hpp"

namespace strew::scene {

/// A triangle that runs anticlockwise from outside. Side i runs from corner i to the next.
struct HullFace {
  std::array<std::uint32_t, 3> corners{};
  std::array<std::uint32_t, 3> neighbours{};  // By side.
};

struct ConvexHull {
  std::vector<model::Point3> snapped;  // Each point, moved by up to a millionth of their size. Its faces join these.
  std::vector<HullFace> faces;         // None if the points lie in one plane.
};

/// Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on whole numbers, so that every test is exact, and no machine or
/// library's version can change a face.
ConvexHull convex_hull_of(std::span<const model::Point3> points);

}  // namespace strew::scene
