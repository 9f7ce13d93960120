#pragma once

#include <ogr_geometry.h>

#include <numbers>

#include "src/modules/gdal/reader.hpp"

namespace strew::gdal {

/// Flattens geometries of every kind into plain shapes in plan.
class Collector {
 public:
  scene::RawShapes shapes;

  void add(const OGRGeometry* geometry) {
    if (geometry == nullptr || geometry->IsEmpty() != 0) {
      ++shapes.nulls;
      return;
    }
    const OGRwkbGeometryType type = wkbFlatten(geometry->getGeometryType());
    if (type == wkbPoint) {
      count(1);
      shapes.points.push_back({geometry->toPoint()->getX(), geometry->toPoint()->getY()});
    } else if (OGR_GT_IsCurve(type) != 0) {
      shapes.lines.push_back(points_of(*geometry->toCurve()));
    } else if (OGR_GT_IsSubClassOf(type, wkbCurvePolygon) != 0) {
      model::Polygon& polygon = shapes.polygons.emplace_back();
      for (const OGRCurve* ring : *geometry->toCurvePolygon()) polygon.push_back(points_of(*ring));
    } else if (OGR_GT_IsSubClassOf(type, wkbPolyhedralSurface) != 0) {
      for (const OGRGeometry* face : *geometry->toPolyhedralSurface()) add(face);
    } else {
      for (const OGRGeometry* part : *geometry->toGeometryCollection()) add(part);
    }
  }

 private:
  void count(int points) {
    points_ += static_cast<std::size_t>(points);
    if (points_ > scene::kMaxVertices) throw std::runtime_error(scene::too_many(scene::kMaxVertices, "vertices"));
  }

  model::Ring points_of(const OGRCurve& curve) {
    constexpr double kDegreesPerSide = 0.5;
    model::Ring points;
    const OGRwkbGeometryType type = wkbFlatten(curve.getGeometryType());
    if (type == wkbCompoundCurve) {
      for (const OGRCurve* part : *curve.toCompoundCurve()) {
        if (!points.empty()) points.pop_back();  // The next part starts there.
        std::ranges::copy(points_of(*part), std::back_inserter(points));
      }
    } else if (type == wkbCircularString) {
      points = points_of(*std::unique_ptr<OGRLineString>(curve.CurveToLine(kDegreesPerSide)));
      // An arc rises above its chord by an eighth of the chord times its angle. GDAL's steps may be half as long again.
      for (std::size_t i = 1; i < points.size(); ++i) {
        const double chord = std::hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
        shapes.slack = std::max(shapes.slack, chord * 1.5 * kDegreesPerSide * std::numbers::pi / 180 / 8);
      }
    } else {
      count(curve.getNumPoints());
      for (const OGRPoint& point : *curve.toSimpleCurve()) points.push_back({point.getX(), point.getY()});
    }
    return points;
  }

  std::size_t points_ = 0;
};

}  // namespace strew::gdal
