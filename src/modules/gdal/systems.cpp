#include "src/modules/gdal/systems.hpp"

#include <numbers>

#include "src/modules/gdal/fence.hpp"

namespace strew::gdal {

void Messages::fail(const std::string& cause) const {
  if (!failed()) throw std::runtime_error(cause);
  const bool remote = std::ranges::any_of(
      std::array{"://", "/vsicurl", "/vsis3", "/vsigs", "/vsiaz", "/vsiadls", "/vsioss", "/vsiswift", "hdfs/"},
      [&](const char* sign) { return failure_.find(sign) != std::string::npos; });
  throw std::runtime_error(cause + ": " + failure_ + (remote ? kNoNetwork : ""));
}

System parse_crs(const std::string& name, const Messages& messages) {
  constexpr std::array<const char*, 3> kOnlyText{"ALLOW_NETWORK_ACCESS=NO", "ALLOW_FILE_ACCESS=NO", nullptr};
  System crs(OSRNewSpatialReference(nullptr));
  if (set_from_user_input(crs.get(), name.c_str(), kOnlyText.data()) != OGRERR_NONE)
    messages.fail("is not a coordinate system that PROJ knows");
  if (OSRIsProjected(crs.get()) == 0 && OSRIsGeographic(crs.get()) == 0 && OSRIsLocal(crs.get()) == 0)
    throw std::runtime_error("is not a coordinate system for a map: it has no east and north");
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

std::string wkt_of(OGRSpatialReferenceH crs) {
  char* text = nullptr;
  constexpr std::array<const char*, 2> kLaterVersion{"FORMAT=WKT2_2018", nullptr};
  OSRExportToWktEx(crs, &text, kLaterVersion.data());
  return taken_text(text);
}

System plan_part_of(OGRSpatialReferenceH crs) {
  System plan(OSRClone(crs));
  if (OSRGetAxesCount(crs) > 2) OSRDemoteTo2D(plan.get(), nullptr);
  return plan;
}

bool has_depths(OGRSpatialReferenceH crs) {
  OGRAxisOrientation way = OAO_Up;
  if (OSRGetAxesCount(crs) > 2) OSRGetAxis(crs, nullptr, 2, &way);
  return way == OAO_Down;
}

Crs describe(OGRSpatialReferenceH whole) {
  System crs = plan_part_of(whole);
  const bool has_other_heights =
      OSRIsCompound(whole) != 0 &&
      (has_depths(whole) ||
       std::abs(OSRGetTargetLinearUnits(whole, "VERT_CS", nullptr) / OSRGetLinearUnits(crs.get(), nullptr) - 1) > 1e-5);
  // A shapefile's .prj has no code, but often matches one exactly.
  if (OSRGetAuthorityCode(crs.get(), nullptr) == nullptr) {
    int count = 0;
    int* confidences = nullptr;
    OGRSpatialReferenceH* matches = OSRFindMatches(crs.get(), nullptr, &count, &confidences);
    if (count > 0 && confidences[0] >= 90) crs.reset(OSRClone(matches[0]));
    OSRFreeSRSArray(matches);
    VSIFree(confidences);
  }
  Crs described{.name = {},
                .lon_lat = OSRIsGeographic(crs.get()) != 0,
                .metres_per_unit = OSRGetLinearUnits(crs.get(), nullptr),
                .middle = {},
                .has_other_heights = has_other_heights};
  const char* authority = OSRGetAuthorityName(crs.get(), nullptr);
  const char* code = OSRGetAuthorityCode(crs.get(), nullptr);
  if (authority != nullptr && code != nullptr) {
    described.name = std::string(authority) + ":" + code;
  } else {
    char* text = nullptr;
    OSRExportToWkt(crs.get(), &text);
    described.name = taken_text(text);
  }
  return described;
}

Crs describe(OGRSpatialReferenceH crs, const model::Bounds& bounds, const Messages& messages) {
  Crs described = describe(crs);
  if (described.lon_lat) described.width = (bounds.high.x - bounds.low.x) * 360 / full_turn_in(crs);
  model::Ring points{{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2}};
  // A geographic system may count in grads, from Paris, or about another pole.
  if (described.lon_lat &&
      (full_turn_in(crs) != 360 || OSRGetPrimeMeridian(crs, nullptr) != 0 || OSRIsDerivedGeographic(crs) != 0))
    transform_between(crs, parse_crs("OGC:CRS84", messages).get(), messages)(points);
  described.middle = points[0];
  const bool on_globe = std::abs(described.middle.x) <= 540 && std::abs(described.middle.y) <= 90;
  if (described.lon_lat && !on_globe)
    throw std::runtime_error("claims to be in longitude and latitude, but lies off the globe");
  return described;
}

double metres_per_unit_of(OGRSpatialReferenceH crs) {
  return OSRIsGeographic(crs) != 0 ? OSRGetAngularUnits(crs, nullptr) * OSRGetSemiMajor(crs, nullptr)
                                   : OSRGetLinearUnits(crs, nullptr);
}

double full_turn_in(OGRSpatialReferenceH crs) {
  return std::round(2 * std::numbers::pi / OSRGetAngularUnits(crs, nullptr));
}

/// An empty system has no name.
bool is_empty(OGRSpatialReferenceH crs) { return crs == nullptr || OSRGetName(crs) == nullptr; }

bool is_system(OGRSpatialReferenceH crs) {
  return !is_empty(crs) && OSRIsLocal(crs) == 0 && !STARTS_WITH_CI(OSRGetName(crs), "Undefined");
}

Transform transform_between(OGRSpatialReferenceH from, OGRSpatialReferenceH to, const Messages& messages) {
  Owned<OGRCoordinateTransformationH, &OCTDestroyCoordinateTransformation> made(
      OCTNewCoordinateTransformation(from, to));
  if (!made) messages.fail("cannot be reprojected to the scene's crs");
  return [transformation = kept_fenced(std::move(made))](model::Ring& points) {
    std::vector<double> x(points.size());
    std::vector<double> y(points.size());
    std::ranges::transform(points, x.begin(), &model::Point::x);
    std::ranges::transform(points, y.begin(), &model::Point::y);
    std::vector<int> done(points.size());
    fenced([&] {
      const Messages quiet;
      OCTTransformEx(transformation.get(), static_cast<int>(x.size()), x.data(), y.data(), nullptr, done.data());
    });
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = done[i] != 0 ? model::Point{x[i], y[i]} : model::Bounds().low;
  };
}

}  // namespace strew::gdal
