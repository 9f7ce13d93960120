// Plan geometry as the scene model holds it, in scene units.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <vector>

namespace strew::model {

struct Point {
  double x = 0;
  double y = 0;

  auto operator<=>(const Point&) const = default;
};

struct Point3 {
  double x = 0;
  double y = 0;
  double z = 0;

  auto operator<=>(const Point3&) const = default;
  Point plan() const { return {x, y}; }
};

template <typename T>
struct Range {
  T min{};
  T max{};
};

/// Stands for "no limit", which JSON cannot write.
constexpr double kUnlimited = 1e300;

/// A ring may have either winding. The last point is not the first again.
using Ring = std::vector<Point>;

/// A valid polygon: its outer ring, then its holes.
using Polygon = std::vector<Ring>;

/// All within `radius` of a segment. A disc if the ends are the same.
struct Capsule {
  Point from;
  Point to;
  double radius = 0;

  bool operator==(const Capsule&) const = default;
};

/// The union of its parts, which may overlap.
struct Region {
  std::vector<Polygon> polygons;
  std::vector<Capsule> capsules;
  double slack = 0;  // How far snapping may have moved a point.

  bool operator==(const Region&) const = default;
  bool empty() const { return polygons.empty() && capsules.empty(); }

  void add(const Region& other) {
    polygons.insert(polygons.end(), other.polygons.begin(), other.polygons.end());
    capsules.insert(capsules.end(), other.capsules.begin(), other.capsules.end());
    slack = std::max(slack, other.slack);
  }
};

/// A region merged into ground to stay inside. Where there are many circles, each that is clear of all other parts is
/// among the outline's capsules, and stands there for the polygon inscribed in it.
struct Area {
  Region outline;                    // Polygons that do not overlap, with the round parts inscribed.
  std::vector<Capsule> round_parts;  // The round parts, exactly.
  double bulge = 0;                  // How far the round parts reach beyond the outline.
  bool is_one_capsule = false;
};

struct Bounds {
  Point low{std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  Point high{-low.x, -low.y};

  bool empty() const { return low.x > high.x; }
  double longest_side() const { return std::max(high.x - low.x, high.y - low.y); }

  Bounds grown(double by) const {
    return empty() ? *this : Bounds{{low.x - by, low.y - by}, {high.x + by, high.y + by}};
  }

  Bounds cut_to(const Bounds& other) const {
    const Bounds both{{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
                      {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
    return both.low.x <= both.high.x && both.low.y <= both.high.y ? both : Bounds();
  }

  void add(Point point, double radius = 0) {
    low = {std::min(low.x, point.x - radius), std::min(low.y, point.y - radius)};
    high = {std::max(high.x, point.x + radius), std::max(high.y, point.y + radius)};
  }

  /// The corners, anticlockwise.
  Ring ring() const { return {low, {high.x, low.y}, high, {low.x, high.y}}; }

  void add(const Ring& ring) {
    for (const Point point : ring) add(point);
  }

  /// A template, so that a list in braces is always a point.
  template <std::same_as<Bounds> Other>
  void add(const Other& other) {
    if (other.empty()) return;
    add(other.low);
    add(other.high);
  }

  void add(const Capsule& capsule) {
    add(capsule.from, capsule.radius);
    add(capsule.to, capsule.radius);
  }

  void add(const Region& region) {
    for (const Polygon& polygon : region.polygons) add(polygon[0]);
    for (const Capsule& capsule : region.capsules) add(capsule);
  }
};

/// Calls `visit(from, to)` for each side.
template <typename Visit>
void for_each_side(const Ring& ring, Visit visit) {
  for (std::size_t i = 0; i < ring.size(); ++i) visit(ring[i], ring[i + 1 == ring.size() ? 0 : i + 1]);
}

template <typename Visit>
void for_each_side(const Polygon& polygon, Visit visit) {
  for (const Ring& ring : polygon) for_each_side(ring, visit);
}

/// Positive if the ring runs anticlockwise.
inline double signed_area(const Ring& ring) {
  double twice = 0;
  for_each_side(ring, [&](Point a, Point b) {
    twice += (a.x - ring[0].x) * (b.y - ring[0].y) - (a.y - ring[0].y) * (b.x - ring[0].x);
  });
  return twice / 2;
}

}  // namespace strew::model
