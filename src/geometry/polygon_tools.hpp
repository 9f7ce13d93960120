#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/geometry/raw_shapes.hpp"

namespace strew::scene {

/// What we ask of GEOS. Its failures throw std::runtime_error.
class PolygonTools {
 public:
  PolygonTools();
  ~PolygonTools();
  PolygonTools(const PolygonTools&) = delete;
  PolygonTools& operator=(const PolygonTools&) = delete;

  /// One geometry. GEOS recurses on its brackets, so bound their depth first.
  RawShapes parse_wkt(const std::string& text) const;

  /// False too where GEOS fails on it.
  bool is_valid(const model::Polygon& polygon) const;

  /// Nothing if it is valid. Else all that its rings enclose, less its holes, with collapsed parts as lines or points.
  std::optional<RawShapes> repair(const model::Polygon& polygon) const;

  /// `circles` is as for `Chords`, and changes only the speed.
  std::vector<model::Polygon> merge(std::vector<model::Polygon> polygons,
                                    const std::vector<model::Capsule>& circles = {}) const;

  /// For each rectangle, whether the polygons cover it. They are valid and do not overlap.
  std::vector<bool> cover(const std::vector<model::Polygon>& polygons,
                          const std::vector<model::Bounds>& rectangles) const;

  /// For each of `rings`, whether it is inside `outer` or within `slack` of that. They need not be valid.
  std::vector<bool> hold(const model::Ring& outer, double slack, const std::vector<const model::Ring*>& rings) const;

  /// Each list's polygons are valid and do not overlap.
  std::vector<model::Polygon> intersect(const std::vector<model::Polygon>& a,
                                        const std::vector<model::Polygon>& b) const;

  /// Anticlockwise from its least corner. Empty if the points lie on one line.
  model::Ring convex_hull(const model::Ring& points) const;

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace strew::scene
