// Shapes from a vector file, in the scene's system.

#include "src/modules/gdal/features.hpp"
#include "src/modules/gdal/reach.hpp"

namespace strew::gdal {
namespace {

struct OwnVectors {
  VectorData data;
  System crs;  // Null: none.
  model::Bounds bounds;
};

OwnVectors read_as_they_are(const VectorSource& source, Messages& messages) {
  OpenLayer layer(source, messages);
  OwnVectors own{layer.read(messages), {}, {}};
  if (source.crs && !source.crs->empty()) own.crs = parse_crs(*source.crs, messages);
  if (!source.crs && layer.crs() != nullptr) own.crs.reset(OSRClone(layer.crs()));
  own.data.shapes.for_each_point([&](model::Point point) { own.bounds.add(point); });
  if (own.bounds.empty() || !is_system(own.crs.get())) own.crs.reset();
  // GeoJSON is lon/lat unless it says otherwise, but people save plans in it too.
  const double furthest_x = std::max(-own.bounds.low.x, own.bounds.high.x);
  const double furthest_y = std::max(-own.bounds.low.y, own.bounds.high.y);
  constexpr double kRounding = 1e-6;  // Maps of the world are often a little past the pole.
  if (own.crs && OSRIsGeographic(own.crs.get()) != 0 && (furthest_x > 360 + kRounding || furthest_y > 90 + kRounding)) {
    own.data.warnings.emplace_back("its coordinates cannot be the lon/lat that it claims, and are used as they are");
    own.crs.reset();
  }
  return own;
}

/// Points that could not be reprojected are infinite.
void drop_lost_points(VectorData& data) {
  model::Ring& points = data.shapes.points;
  FeatureTable& table = data.table;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(points[i].x)) continue;
    points[kept] = points[i];
    table.features[kept] = table.features[i];
    std::swap(table.rows[kept++], table.rows[i]);
  }
  if (kept < points.size())
    data.warnings.push_back("left out " + std::to_string(points.size() - kept) +
                            " points that the scene's crs cannot show");
  points.resize(kept);
  table.rows.resize(kept);
  table.features.resize(kept);
}

}  // namespace

Crs crs_of_vectors(const VectorSource& source) {
  Messages messages;
  if (source.is_only_projected && !source.crs) {
    const OpenLayer layer(source, messages);
    if (layer.crs() == nullptr || OSRIsGeographic(layer.crs()) != 0) return {};
  }
  OwnVectors own = read_as_they_are(source, messages);
  if (!own.crs) return {};
  // Data that is over half the globe wide may just straddle 180 degrees.
  if (OSRIsGeographic(own.crs.get()) != 0 && own.bounds.high.x - own.bounds.low.x > 180) {
    own.bounds = {};
    own.data.shapes.for_each_point(
        [&](model::Point point) { own.bounds.add(model::Point{point.x + (point.x < 0 ? 360 : 0), point.y}); });
    if (own.bounds.low.x == own.bounds.high.x) own.bounds.low.x -= 360;
  }
  return describe(own.crs.get(), own.bounds, messages);
}

VectorData read_vectors(const VectorSource& source, const std::string& crs) {
  Messages messages;
  OwnVectors own = read_as_they_are(source, messages);
  if (own.crs && !crs.empty()) reproject(own.data, own.crs.get(), crs, messages);
  return std::move(own.data);
}

void reproject(VectorData& data, OGRSpatialReferenceH own, const std::string& crs, const Messages& messages) {
  const System from = plan_part_of(own);
  const System target = plan_part_of(parse_crs(crs, messages).get());
  data.reprojected = OSRIsSame(from.get(), target.get()) == 0;
  if (!data.reprojected) return;
  const bool is_table = !data.table.rows.empty();
  if (!is_table) cut_to_reach(data, from.get(), target.get(), messages);
  data.shapes.slack *= metres_per_unit_of(from.get()) / OSRGetLinearUnits(target.get(), nullptr);
  model::Ring points;
  data.shapes.for_each_point([&](model::Point point) { points.push_back(point); });
  transform_between(from.get(), target.get(), messages)(points);
  const auto lost = std::ranges::count(points, model::Bounds().low);
  if (lost > 0 && (!is_table || lost == std::ssize(points)))
    messages.fail("has points that cannot be reprojected to the scene's crs");
  auto next = points.begin();
  data.shapes.for_each_point([&](model::Point& point) { point = *next++; });
  if (lost > 0) drop_lost_points(data);
}

}  // namespace strew::gdal
