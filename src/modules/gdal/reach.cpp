#include "src/modules/gdal/reach.hpp"

#include "src/modules/gdal/collector.hpp"

namespace strew::gdal {
namespace {

/// People use a system well beyond its stated area, and a transverse Mercator still works this far from it.
constexpr double kReachInDegrees = 20;

constexpr double kWideInMetres = 3e6;

/// The area where `target` works, in longitude and latitude. The bounds may run past 180 degrees.
model::Bounds reach_of(OGRSpatialReferenceH target, OGRSpatialReferenceH globe, const Messages& messages) {
  model::Bounds used;
  if (OSRGetAreaOfUse(target, &used.low.x, &used.low.y, &used.high.x, &used.high.y, nullptr) == 0 ||
      used.low.x < -180) {
    model::Ring origin{{OSRGetProjParm(target, SRS_PP_FALSE_EASTING, 0, nullptr),
                        OSRGetProjParm(target, SRS_PP_FALSE_NORTHING, 0, nullptr)}};
    transform_between(target, globe, messages)(origin);
    used = {{origin[0].x, -70}, {origin[0].x, 70}};
  }
  if (used.high.x < used.low.x) used.high.x += 360;
  const model::Bounds reach = used.grown(kReachInDegrees);
  const double widest = std::max(reach.high.x - reach.low.x - 360, 0.0) / 2;
  // A pole is infinitely far away on a Mercator.
  return {{reach.low.x + widest, std::max(reach.low.y, std::min(used.low.y, -89.0))},
          {reach.high.x - widest, std::min(reach.high.y, std::max(used.high.y, 89.0))}};
}

/// The reach as rectangles in the system `own`, or none if `own` cannot show the reach.
std::vector<model::Bounds> boxes_in(OGRSpatialReferenceH own, OGRSpatialReferenceH globe, const model::Bounds& reach,
                                    const Messages& messages) {
  const Transform to_own = transform_between(globe, own, messages);
  std::vector<model::Bounds> boxes;
  for (const double turn : {-360, 0, 360}) {
    const model::Bounds turned{{reach.low.x + turn, reach.low.y}, {reach.high.x + turn, reach.high.y}};
    if (OSRIsGeographic(own) != 0) {
      const double scale = full_turn_in(own) / 360;
      boxes.push_back({{turned.low.x * scale, turned.low.y * scale}, {turned.high.x * scale, turned.high.y * scale}});
      continue;
    }
    const model::Bounds part = turned.cut_to({{-180, -89}, {180, 89}});
    if (part.empty()) continue;
    model::Ring points;
    for (const double across : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      for (const double y : {part.low.y, std::clamp(0.0, part.low.y, part.high.y), part.high.y})
        points.push_back({std::lerp(part.low.x, part.high.x, across), y});
    }
    to_own(points);
    if (std::ranges::count(points, model::Bounds().low) > 0) return {};
    boxes.emplace_back().add(points);
  }
  return boxes;
}

Geometry curve_of(const model::Ring& points, OGRwkbGeometryType type) {
  Geometry curve(OGR_G_CreateGeometry(type));
  for (const model::Point point : points) OGR_G_AddPoint_2D(curve.get(), point.x, point.y);
  return curve;
}

Geometry line_of(const model::Ring& points) { return curve_of(points, wkbLineString); }

Geometry polygon_of(const model::Polygon& rings) {
  Geometry polygon(OGR_G_CreateGeometry(wkbPolygon));
  for (const model::Ring& ring : rings) OGR_G_AddGeometry(polygon.get(), curve_of(ring, wkbLinearRing).get());
  OGR_G_CloseRings(polygon.get());
  return polygon;
}

/// `owners` gets the feature of each shape that is kept.
void add_part_in(const model::Bounds& box, const VectorData& data, Collector& kept, FeatureColumns& owners) {
  // Only corners are reprojected, so a cut needs many.
  const Geometry knife = polygon_of({box.ring()});
  OGR_G_Segmentize(knife.get(), box.longest_side() / 256);
  const auto add = [&](const model::Ring& outline, const auto& make, auto& list, const auto& shape) {
    model::Bounds own;
    own.add(outline);
    const model::Bounds inside = own.cut_to(box);
    if (inside.empty()) return;
    if (inside.low == own.low && inside.high == own.high) {
      list.push_back(shape);
      return;
    }
    const Messages quiet;
    const Geometry valid(OGR_G_MakeValid(make(shape).get()));
    const Geometry part(valid ? OGR_G_Intersection(valid.get(), knife.get()) : nullptr);
    if (!part) quiet.fail("has a shape that cannot be cut to the reach of the scene's crs");
    if (OGR_G_IsEmpty(part.get()) == 0) kept.add(part.get());
  };
  const auto claim = [&](const std::vector<std::uint32_t>& features, std::size_t shape) {
    if (!features.empty()) owners.claim(kept.shapes, features[shape]);
  };
  const scene::RawShapes& shapes = data.shapes;
  for (std::size_t i = 0; i < shapes.polygons.size(); ++i) {
    if (!shapes.polygons[i].empty()) add(shapes.polygons[i][0], polygon_of, kept.shapes.polygons, shapes.polygons[i]);
    claim(data.columns.of_polygons, i);
  }
  for (std::size_t i = 0; i < shapes.lines.size(); ++i) {
    add(shapes.lines[i], line_of, kept.shapes.lines, shapes.lines[i]);
    claim(data.columns.of_lines, i);
  }
  for (std::size_t i = 0; i < shapes.points.size(); ++i) {
    if (!box.cut_to({shapes.points[i], shapes.points[i]}).empty()) kept.shapes.points.push_back(shapes.points[i]);
    claim(data.columns.of_points, i);
  }
}

}  // namespace

void cut_to_reach(VectorData& data, OGRSpatialReferenceH own, OGRSpatialReferenceH target, const Messages& messages) {
  scene::RawShapes& shapes = data.shapes;
  model::Bounds all;
  shapes.for_each_point([&](model::Point point) { all.add(point); });
  if (all.empty() || all.longest_side() * metres_per_unit_of(own) < kWideInMetres || OSRIsProjected(target) == 0)
    return;
  const System globe = parse_crs("OGC:CRS84", messages);
  const std::vector<model::Bounds> boxes =
      boxes_in(own, globe.get(), reach_of(target, globe.get(), messages), messages);
  if (boxes.empty()) return;
  Collector kept;
  FeatureColumns owners{std::move(data.columns.names), std::move(data.columns.cells), {}, {}, {}};
  for (const model::Bounds& box : boxes) add_part_in(box, data, kept, owners);
  data.columns = std::move(owners);
  kept.shapes.nulls = shapes.nulls;
  kept.shapes.slack = shapes.slack;
  shapes = std::move(kept.shapes);
}

}  // namespace strew::gdal
