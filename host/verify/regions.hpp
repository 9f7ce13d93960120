#pragma once

#include "host/model/bounds_index.hpp"
#include "host/verify/shapes.hpp"

namespace strew::verify {

using model::bounds_about;
using model::BoundsIndex;

class IndexedCapsules {
 public:
  explicit IndexedCapsules(std::vector<model::Capsule> capsules);

  /// True if `test` accepts a capsule whose bounds meet `query`.
  template <typename Test>
  bool any(const model::Bounds& query, Test test) const {
    return index_.any(query, [&](std::size_t i) { return test(capsules_[i]); });
  }

  /// The distance to the nearest capsule's rim, from either side, or `reach` if that is less.
  double distance_to_rims(Point point, double reach) const;

 private:
  std::vector<model::Capsule> capsules_;
  BoundsIndex index_;
};

/// A polygon's sides, indexed a few at a time.
class IndexedSides {
 public:
  explicit IndexedSides(const model::Polygon& polygon);

  /// True if `test` accepts a side whose bounds meet `query`.
  template <typename Test>
  bool any(const model::Bounds& query, Test test) const {
    return index_.any(query, [&](std::size_t run) {
      for (std::uint32_t i = runs_[run].min; i < runs_[run].max; ++i) {
        const model::Capsule side{corners_[i], corners_[i + 1]};
        model::Bounds bounds;
        bounds.add(side);
        if (!bounds.cut_to(query).empty() && test(side)) return true;
      }
      return false;
    });
  }

  /// The distance to the nearest side, or `reach` if that is less.
  double distance_to(Point point, double reach) const;

 private:
  std::vector<Point> corners_;                     // Ring after ring, each with its first corner again at its end.
  std::vector<model::Range<std::uint32_t>> runs_;  // The first and last corner of each.
  BoundsIndex index_;
};

class IndexedRegion {
 public:
  explicit IndexedRegion(const model::Region& region) : IndexedRegion(region.polygons, region.capsules, region.slack) {}
  IndexedRegion(const std::vector<model::Polygon>& polygons, std::vector<model::Capsule> capsules, double slack);

  bool polygons_hold(Point point) const;
  bool edges_closer_than(const Footprint& footprint, double distance) const;

  /// True if `test` accepts a capsule, or a polygon's side, whose bounds meet `query`.
  template <typename Test>
  bool any_edge(const model::Bounds& query, Test test) const {
    return capsules_.any(query, test) ||
           polygons_.any(query, [&](std::size_t i) { return sides_[i].any(query, test); });
  }

  /// The distance to the nearest side of a polygon or rim of a capsule, or `reach` if that is less.
  double distance_to_edges(Point point, double reach) const;

  /// Inside counts as distance 0, so with a negative `distance` this means "well inside".
  bool closer_than(const Footprint& footprint, double distance) const;

  double slack() const { return slack_; }

 private:
  std::vector<IndexedSides> sides_;  // By polygon.
  BoundsIndex polygons_;
  IndexedCapsules capsules_;
  double slack_;
};

class IndexedArea {
 public:
  /// The units matter only to an outline that has circles, which a surface's extent never has.
  explicit IndexedArea(const model::Area& area, double metres_per_unit = 1);

  /// The area's outline, without its circles.
  const IndexedRegion& outline() const { return outline_; }

  /// True if the point is in one of the area's true parts, or within `tolerance` of one. The outline must have no
  /// circles.
  bool reaches(Point point, double tolerance) const;

  /// True if the area holds the footprint and all within `margin` of it, give or take `tolerance`.
  bool holds(const Footprint& footprint, double margin, double tolerance) const;

 private:
  const model::Area* area_;
  IndexedRegion outline_;
  IndexedCapsules circles_;  // The outline's circles.
  IndexedCapsules round_parts_;
  double metres_per_unit_;
};

}  // namespace strew::verify
