#pragma once

#include <numbers>

#include "src/modules/gdal/handles.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::gdal {

/// Flattens geometries of every kind into plain shapes in plan.
class Collector {
 public:
  scene::RawShapes shapes;

  void add(OGRGeometryH geometry) {
    if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) {
      ++shapes.nulls;
      return;
    }
    const OGRwkbGeometryType type = type_of(geometry);
    if (type == wkbPoint) {
      count(1);
      shapes.points.push_back({OGR_G_GetX(geometry, 0), OGR_G_GetY(geometry, 0)});
    } else if (OGR_GT_IsCurve(type) != 0) {
      shapes.lines.push_back(points_of(geometry));
    } else if (OGR_GT_IsSubClassOf(type, wkbCurvePolygon) != 0) {
      model::Polygon& polygon = shapes.polygons.emplace_back();
      for (OGRGeometryH ring : parts_of(geometry)) polygon.push_back(points_of(ring));
    } else {
      for (OGRGeometryH part : parts_of(geometry)) add(part);
    }
  }

 private:
  static OGRwkbGeometryType type_of(OGRGeometryH geometry) { return OGR_GT_Flatten(OGR_G_GetGeometryType(geometry)); }

  static std::vector<OGRGeometryH> parts_of(OGRGeometryH geometry) {
    std::vector<OGRGeometryH> parts(static_cast<std::size_t>(OGR_G_GetGeometryCount(geometry)));
    for (int i = 0; OGRGeometryH& part : parts) part = OGR_G_GetGeometryRef(geometry, i++);
    return parts;
  }

  void count(int points) {
    points_ += static_cast<std::size_t>(points);
    if (points_ > scene::kMaxVertices) throw std::runtime_error(scene::too_many(scene::kMaxVertices, "vertices"));
  }

  model::Ring points_of(OGRGeometryH curve) {
    constexpr double kDegreesPerSide = 0.5;
    model::Ring points;
    const OGRwkbGeometryType type = type_of(curve);
    if (type == wkbCompoundCurve) {
      for (OGRGeometryH part : parts_of(curve)) {
        if (!points.empty()) points.pop_back();  // The next part starts there.
        std::ranges::copy(points_of(part), std::back_inserter(points));
      }
    } else if (type == wkbCircularString) {
      points = points_of(Geometry(OGR_G_GetLinearGeometry(curve, kDegreesPerSide, nullptr)).get());
      // An arc rises above its chord by an eighth of the chord times its angle. GDAL's steps may be half as long again.
      for (std::size_t i = 1; i < points.size(); ++i) {
        const double chord = std::hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
        shapes.slack = std::max(shapes.slack, chord * 1.5 * kDegreesPerSide * std::numbers::pi / 180 / 8);
      }
    } else if (const int size = OGR_G_GetPointCount(curve); size > 0) {
      count(size);
      points.resize(static_cast<std::size_t>(size));
      OGR_G_GetPoints(curve, &points[0].x, sizeof(model::Point), &points[0].y, sizeof(model::Point), nullptr, 0);
    }
    return points;
  }

  std::size_t points_ = 0;
};

}  // namespace strew::gdal
