#include "src/geometry/polygon_tools.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <cmath>
#include <functional>
#include <stdexcept>

#include "host/model/bounds_index.hpp"
#include "kernels/geometry/position.hpp"
#include "src/geometry/chords.hpp"
#include "src/geometry/contacts.hpp"

namespace strew::scene {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, std::function<void(T*)>>;

/// A repair takes time and memory by the crossing, and points in no order cross by the square of their number.
void check_crossings(const model::Polygon& polygon) {
  constexpr std::size_t kMaxCrossings = 200'000;
  std::vector<std::array<model::Point, 2>> sides;
  std::vector<model::Bounds> bounds;
  for (const model::Ring& ring : polygon) {
    model::for_each_side(ring, [&](model::Point from, model::Point to) {
      sides.push_back({from, to});
      bounds.emplace_back().add(from);
      bounds.back().add(to);
    });
  }
  const auto parts = [&](std::size_t knife, std::size_t ends) {
    const model::Point from = sides[knife][0];
    const model::Point to = sides[knife][1];
    const auto left = [&](model::Point at) {
      return (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x);
    };
    return left(sides[ends][0]) * left(sides[ends][1]) < 0;
  };
  const model::BoundsIndex index(bounds);
  std::size_t crossings = 0;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (index.any(bounds[i],
                  [&](std::size_t j) { return j < i && parts(i, j) && parts(j, i) && ++crossings > kMaxCrossings; }))
      throw std::runtime_error("it crosses itself more than the limit of 200,000 times; are its points in order?");
  }
}

}  // namespace

struct PolygonTools::Context {
  GEOSContextHandle_t handle = GEOS_init_r();
  std::string error;

  template <typename T>
  T* checked(T* result) const {
    if (result == nullptr) throw std::runtime_error(error);
    return result;
  }

  template <typename T>
  Owned<T> own(T* made, void (*destroy)(GEOSContextHandle_t, T*)) const {
    return {checked(made), [this, destroy](T* owned) { destroy(handle, owned); }};
  }

  Owned<GEOSGeometry> own(GEOSGeometry* made) const { return own(made, GEOSGeom_destroy_r); }

  /// Closed, and padded to the four points that GEOS demands.
  GEOSCoordSequence* closed_sequence(model::Ring ring) const {
    ring.resize(std::max<std::size_t>(ring.size() + 1, 4), ring.front());
    return checked(GEOSCoordSeq_copyFromBuffer_r(handle, &ring[0].x, static_cast<unsigned>(ring.size()), 0, 0));
  }

  Owned<GEOSGeometry> to_geos(const model::Polygon& polygon) const {
    std::vector<GEOSGeometry*> rings;
    rings.reserve(polygon.size());
    for (const model::Ring& ring : polygon)
      rings.push_back(checked(GEOSGeom_createLinearRing_r(handle, closed_sequence(ring))));
    return own(GEOSGeom_createPolygon_r(handle, rings[0], rings.data() + 1, static_cast<unsigned>(rings.size() - 1)));
  }

  Owned<GEOSGeometry> collection_of(const std::vector<model::Polygon>& polygons, int type = GEOS_MULTIPOLYGON) const {
    std::vector<GEOSGeometry*> parts;
    parts.reserve(polygons.size());
    for (const model::Polygon& polygon : polygons) parts.push_back(to_geos(polygon).release());
    return own(GEOSGeom_createCollection_r(handle, type, parts.data(), static_cast<unsigned>(parts.size())));
  }

  model::Ring points_of(const GEOSGeometry* simple) const {
    const GEOSCoordSequence* sequence = checked(GEOSGeom_getCoordSeq_r(handle, simple));
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(handle, sequence, &size);
    model::Ring points(size);
    if (size > 0) GEOSCoordSeq_copyToBuffer_r(handle, sequence, &points[0].x, 0, 0);
    return points;
  }

  void collect(const GEOSGeometry* geometry, RawShapes& shapes) const {
    const int type = GEOSGeomTypeId_r(handle, geometry);
    if (GEOSisEmpty_r(handle, geometry) != 0) {
      ++shapes.nulls;
    } else if (type == GEOS_POINT) {
      shapes.points.push_back(points_of(geometry).at(0));
    } else if (type == GEOS_LINESTRING || type == GEOS_LINEARRING) {
      shapes.lines.push_back(points_of(geometry));
    } else if (type == GEOS_POLYGON) {
      model::Polygon polygon{points_of(GEOSGetExteriorRing_r(handle, geometry))};
      for (int i = 0; i < GEOSGetNumInteriorRings_r(handle, geometry); ++i) {
        polygon.push_back(points_of(GEOSGetInteriorRingN_r(handle, geometry, i)));
      }
      std::erase_if(polygon, [](const model::Ring& ring) { return ring.empty(); });
      for (model::Ring& ring : polygon) ring.pop_back();
      shapes.polygons.push_back(std::move(polygon));
    } else {
      if (type > GEOS_GEOMETRYCOLLECTION) throw std::runtime_error("curves are not supported");
      for (int i = 0; i < GEOSGetNumGeometries_r(handle, geometry); ++i)
        collect(GEOSGetGeometryN_r(handle, geometry, i), shapes);
    }
  }

  RawShapes shapes_of(GEOSGeometry* made) const {
    RawShapes shapes;
    collect(own(made).get(), shapes);
    return shapes;
  }

  /// Adds nothing and returns false where GEOS fails, as it does on some holes that touch, at times in silence.
  bool add_triangles(const GEOSGeometry* polygon, std::vector<model::Ring>& triangles) const {
    GEOSGeometry* made = GEOSConstrainedDelaunayTriangulation_r(handle, polygon);
    if (made == nullptr) return false;
    RawShapes shapes = shapes_of(made);
    double area = 0;
    GEOSArea_r(handle, polygon, &area);
    double covered = 0;
    for (const model::Polygon& triangle : shapes.polygons) covered += std::abs(model::signed_area(triangle[0]));
    if (std::abs(covered - area) > 1e-9 * area) return false;
    for (model::Polygon& triangle : shapes.polygons) {
      if (model::signed_area(triangle[0]) < 0) std::ranges::reverse(triangle[0]);
      if (model::signed_area(triangle[0]) > 0) triangles.push_back(std::move(triangle[0]));
    }
    return true;
  }

  /// The result lies on ticks, whether the crossings are found `on_ticks` or rounded afterwards.
  std::vector<model::Polygon> unite(const Chords& parts, bool on_ticks) const {
    constexpr double kTick = 1 / rules::kTicksPerUnit;
    Owned<GEOSGeometry> all = collection_of(parts.shortened(), GEOS_GEOMETRYCOLLECTION);
    GEOSGeometry* made =
        on_ticks ? GEOSUnaryUnionPrec_r(handle, all.get(), kTick) : GEOSUnaryUnion_r(handle, all.get());
    all.reset();
    RawShapes merged = shapes_of(made);
    merged.snap(kTick);
    parts.restore(merged.polygons);
    return std::move(merged.polygons);
  }
};

PolygonTools::PolygonTools() : context_(std::make_unique<Context>()) {
  const auto note = [](const char* message, void* context) { static_cast<Context*>(context)->error = message; };
  GEOSContext_setErrorMessageHandler_r(context_->handle, note, context_.get());
}

PolygonTools::~PolygonTools() { GEOS_finish_r(context_->handle); }

RawShapes PolygonTools::parse_wkt(const std::string& text) const {
  const Owned<GEOSWKTReader> reader = context_->own(GEOSWKTReader_create_r(context_->handle), GEOSWKTReader_destroy_r);
  return context_->shapes_of(GEOSWKTReader_read_r(context_->handle, reader.get(), text.c_str()));
}

bool PolygonTools::is_valid(const model::Polygon& polygon) const {
  try {
    return GEOSisValid_r(context_->handle, context_->to_geos(polygon).get()) == 1;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::optional<RawShapes> PolygonTools::repair(const model::Polygon& polygon) const {
  GEOSContextHandle_t handle = context_->handle;
  const Owned<GEOSGeometry> geometry = context_->to_geos(polygon);
  if (GEOSisValid_r(handle, geometry.get()) == 1) return std::nullopt;
  check_crossings(polygon);
  const Owned<GEOSMakeValidParams> how =
      context_->own(GEOSMakeValidParams_create_r(handle), GEOSMakeValidParams_destroy_r);
  GEOSMakeValidParams_setMethod_r(handle, how.get(), GEOS_MAKE_VALID_STRUCTURE);
  GEOSMakeValidParams_setKeepCollapsed_r(handle, how.get(), 1);
  return context_->shapes_of(GEOSMakeValidWithParams_r(handle, geometry.get(), how.get()));
}

std::vector<model::Polygon> PolygonTools::merge(std::vector<model::Polygon> polygons,
                                                const std::vector<model::Capsule>& circles) const {
  std::size_t points = 0;
  for (const model::Polygon& polygon : polygons) {
    for (const model::Ring& ring : polygon) points += std::max<std::size_t>(ring.size() + 1, 4);
  }
  // Merging on the grid of ticks also closes hairline gaps along shared edges, but takes several times as long.
  if (points >= 20000) return context_->unite(Chords(std::move(polygons), circles), false);
  std::vector<model::Polygon> merged;
  for (const Group& group : group_by_sides(polygons)) {
    std::vector<model::Polygon> touching;
    std::vector<model::Capsule> own_circles;
    for (const std::size_t i : group) {
      touching.push_back(std::move(polygons[i]));
      if (!circles.empty()) own_circles.push_back(circles[i]);
    }
    std::ranges::move(context_->unite(Chords(std::move(touching), std::move(own_circles)), true),
                      std::back_inserter(merged));
  }
  return merged;
}

std::vector<bool> PolygonTools::cover(const std::vector<model::Polygon>& polygons,
                                      const std::vector<model::Bounds>& rectangles) const {
  std::vector<bool> covered;
  if (rectangles.empty()) return covered;
  const Owned<GEOSGeometry> all = context_->collection_of(polygons);
  const Owned<const GEOSPreparedGeometry> prepared =
      context_->own(GEOSPrepare_r(context_->handle, all.get()), GEOSPreparedGeom_destroy_r);
  covered.reserve(rectangles.size());
  for (const model::Bounds& rectangle : rectangles) {
    const Owned<GEOSGeometry> one = context_->to_geos({rectangle.ring()});
    covered.push_back(GEOSPreparedCovers_r(context_->handle, prepared.get(), one.get()) == 1);
  }
  return covered;
}

std::vector<bool> PolygonTools::hold(const model::Ring& outer, double slack,
                                     const std::vector<const model::Ring*>& rings) const {
  std::vector<bool> held;
  if (rings.empty()) return held;
  const Owned<GEOSGeometry> grown =
      context_->own(GEOSBuffer_r(context_->handle, context_->to_geos({outer}).get(), slack, 1));
  const Owned<const GEOSPreparedGeometry> prepared =
      context_->own(GEOSPrepare_r(context_->handle, grown.get()), GEOSPreparedGeom_destroy_r);
  held.reserve(rings.size());
  for (const model::Ring* ring : rings)
    held.push_back(GEOSPreparedCovers_r(context_->handle, prepared.get(), context_->to_geos({*ring}).get()) == 1);
  return held;
}

std::vector<model::Polygon> PolygonTools::intersect(const std::vector<model::Polygon>& a,
                                                    const std::vector<model::Polygon>& b) const {
  std::vector<model::Polygon> common;
  for (std::vector<model::Polygon>& pieces : intersect_each(a, b))
    std::ranges::move(pieces, std::back_inserter(common));
  return common;
}

std::vector<std::vector<model::Polygon>> PolygonTools::intersect_each(const std::vector<model::Polygon>& a,
                                                                      const std::vector<model::Polygon>& b) const {
  // One at a time: only the few that straddle an edge need cutting, and the rest keep their corners to the bit.
  const Owned<GEOSGeometry> knife = context_->collection_of(b);
  const Owned<const GEOSPreparedGeometry> prepared =
      context_->own(GEOSPrepare_r(context_->handle, knife.get()), GEOSPreparedGeom_destroy_r);
  std::vector<std::vector<model::Polygon>> common;
  common.reserve(a.size());
  for (const model::Polygon& polygon : a) {
    std::vector<model::Polygon>& pieces = common.emplace_back();
    const Owned<GEOSGeometry> one = context_->to_geos(polygon);
    if (GEOSPreparedCovers_r(context_->handle, prepared.get(), one.get()) == 1) {
      pieces.push_back(polygon);
    } else if (GEOSPreparedIntersects_r(context_->handle, prepared.get(), one.get()) != 0) {
      RawShapes cut = context_->shapes_of(
          GEOSIntersectionPrec_r(context_->handle, one.get(), knife.get(), 1 / rules::kTicksPerUnit));
      cut.snap(1 / rules::kTicksPerUnit);
      pieces = std::move(cut.polygons);
    }
  }
  return common;
}

std::vector<model::Polygon> PolygonTools::subtract(const std::vector<model::Polygon>& polygons,
                                                   const std::vector<model::Polygon>& cutters, double step,
                                                   double tolerance) const {
  GEOSContextHandle_t handle = context_->handle;
  // Snapping may leave lines beside the polygons, and GEOS overlays no such mixture.
  const auto polygons_in = [&](GEOSGeometry* made) {
    return context_->collection_of(context_->shapes_of(made).polygons);
  };
  const auto united = [&](const std::vector<model::Polygon>& parts) {
    return polygons_in(
        GEOSUnaryUnionPrec_r(handle, context_->collection_of(parts, GEOS_GEOMETRYCOLLECTION).get(), step));
  };
  if (polygons.empty()) return {};
  Owned<GEOSGeometry> rest = united(polygons);
  if (!cutters.empty()) rest = polygons_in(GEOSDifferencePrec_r(handle, rest.get(), united(cutters).get(), step));
  const Owned<GEOSGeometry> simple = context_->own(GEOSTopologyPreserveSimplify_r(handle, rest.get(), tolerance));
  RawShapes shapes;
  context_->collect(GEOSisValid_r(handle, simple.get()) == 1 ? simple.get() : rest.get(), shapes);
  return std::move(shapes.polygons);
}

std::vector<model::Ring> PolygonTools::triangles_of(const model::Polygon& polygon, double step) const {
  constexpr std::size_t kMaxCorners = 2000;  // GEOS takes time by their square.
  GEOSContextHandle_t handle = context_->handle;
  std::vector<model::Ring> triangles;
  for (std::vector<model::Polygon> left{polygon}; !left.empty();) {
    const model::Polygon part = std::move(left.back());
    left.pop_back();
    const Owned<GEOSGeometry> whole = context_->to_geos(part);
    model::Bounds bounds;
    bounds.add(part[0]);
    std::size_t corners = 0;
    for (const model::Ring& ring : part) corners += ring.size();
    if (corners <= kMaxCorners && context_->add_triangles(whole.get(), triangles)) continue;
    if (bounds.longest_side() < 4 * step) continue;
    const auto axis = bounds.longest_side() == bounds.high.x - bounds.low.x ? &model::Point::x : &model::Point::y;
    std::array halves{bounds.grown(1), bounds.grown(1)};
    halves[0].high.*axis = halves[1].low.*axis = (bounds.low.*axis + bounds.high.*axis) / 2;
    for (const model::Bounds& half : halves) {
      RawShapes cut = context_->shapes_of(
          GEOSIntersectionPrec_r(handle, whole.get(), context_->to_geos({half.ring()}).get(), step));
      std::ranges::move(cut.polygons, std::back_inserter(left));
    }
  }
  return triangles;
}

model::Ring PolygonTools::convex_hull(const model::Ring& points) const {
  if (points.empty()) return {};
  const RawShapes hull = context_->shapes_of(GEOSConvexHull_r(context_->handle, context_->to_geos({points}).get()));
  if (hull.polygons.empty()) return {};
  model::Ring corners = hull.polygons[0][0];
  if (model::signed_area(corners) < 0) std::ranges::reverse(corners);
  std::ranges::rotate(corners, std::ranges::min_element(corners));
  return corners;
}

}  // namespace strew::scene
