#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/geometry/raw_shapes.hpp"

namespace strew::scene {

/// What we ask of GEOS. A failure in GEOS throws std::runtime_error.
class PolygonTools {
 public:
  PolygonTools();
  ~PolygonTools();
  PolygonTools(const PolygonTools&) = delete;
  PolygonTools& operator=(const PolygonTools&) = delete;

  /// One geometry. GEOS recurses on its brackets, so bound their depth first.
  RawShapes parse_wkt(const std::string& text) const;

  /// Also false where GEOS fails on the polygon.
  bool is_valid(const model::Polygon& polygon) const;

  /// Nothing if the polygon is valid. Else all that its rings enclose, less its holes, with collapsed parts as lines or
  /// points.
  std::optional<RawShapes> repair(const model::Polygon& polygon) const;

  /// `circles` is as for `Chords`, and changes only the speed.
  std::vector<model::Polygon> merge(std::vector<model::Polygon> polygons,
                                    const std::vector<model::Capsule>& circles = {}) const;

  /// For each rectangle, whether the polygons cover it. The polygons are valid and do not overlap.
  std::vector<bool> cover(const std::vector<model::Polygon>& polygons,
                          const std::vector<model::Bounds>& rectangles) const;

  /// For each of `rings`, whether it is inside `outer` or within `slack` of `outer`. No ring need be valid.
  std::vector<bool> hold(const model::Ring& outer, double slack, const std::vector<const model::Ring*>& rings) const;

  /// Each list's polygons are valid and do not overlap.
  std::vector<model::Polygon> intersect(const std::vector<model::Polygon>& a,
                                        const std::vector<model::Polygon>& b) const;

  /// What is left of each of `a`, whose polygons may overlap one another.
  std::vector<std::vector<model::Polygon>> intersect_each(const std::vector<model::Polygon>& a,
                                                          const std::vector<model::Polygon>& b) const;

  /// What `polygons` cover and `cutters` do not, on a grid of `step`. Either list may overlap itself. Corners that lie
  /// within `tolerance` of the outline without them are dropped.
  std::vector<model::Polygon> subtract(const std::vector<model::Polygon>& polygons,
                                       const std::vector<model::Polygon>& cutters, double step, double tolerance) const;

  /// The anticlockwise triangles of a valid polygon on a grid of `step`: its constrained Delaunay triangulation, or for
  /// a large or awkward polygon those of its parts.
  std::vector<model::Ring> triangles_of(const model::Polygon& polygon, double step) const;

  /// The hull, anticlockwise from its least corner. Empty if the points lie on one line.
  model::Ring convex_hull(const model::Ring& points) const;

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace strew::scene
