#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "host/model/geometry.hpp"

namespace strew::scene {

/// The most features in a layer of a map file, or of an earlier run.
constexpr std::int64_t kMaxFeatures = 50'000'000;

/// The most vertices in a layer of a map file, and in a zone's outline.
constexpr std::size_t kMaxVertices = 100'000'000;

inline std::string too_many(std::uint64_t limit, const char* things) {
  return "has more than the limit of " + std::to_string(limit / 1'000'000) + " million " + things;
}

/// Geometry as a file gives it: polygons may be invalid, and lines and points have no width yet.
struct RawShapes {
  std::vector<model::Polygon> polygons;
  std::vector<model::Ring> lines;
  std::vector<model::Point> points;
  std::size_t nulls = 0;  // Features with no geometry.
  double slack = 0;       // How far the true shapes may lie from these.

  void add(RawShapes more) {
    std::ranges::move(more.polygons, std::back_inserter(polygons));
    std::ranges::move(more.lines, std::back_inserter(lines));
    std::ranges::move(more.points, std::back_inserter(points));
    nulls += more.nulls;
    slack = std::max(slack, more.slack);
  }

  template <typename Visit>
  void for_each_point(Visit visit) {
    for (model::Polygon& polygon : polygons) {
      for (model::Ring& ring : polygon) std::ranges::for_each(ring, visit);
    }
    for (model::Ring& line : lines) std::ranges::for_each(line, visit);
    std::ranges::for_each(points, visit);
  }

  /// Rounds every point, so that results do not depend on a library's last bits. `step` is a power of two.
  void snap(double step) {
    for_each_point(
        [&](model::Point& point) { point = {std::round(point.x / step) * step, std::round(point.y / step) * step}; });
  }
};

}  // namespace strew::scene
