#include "src/modules/gdal/systems.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>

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

OGRSpatialReference parse_crs(const std::string& name, const Messages& messages) {
  OGRSpatialReference crs;
  if (crs.SetFromUserInput(name.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) != OGRERR_NONE) {
    messages.fail("is not a coordinate system that PROJ knows");
  }
  if (crs.IsProjected() == 0 && crs.IsGeographic() == 0 && crs.IsLocal() == 0)
    throw std::runtime_error("is not a coordinate system for a map: it has no east and north");
  crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

std::string wkt_of(const OGRSpatialReference& crs) {
  char* text = nullptr;
  constexpr std::array<const char*, 2> kLaterVersion{"FORMAT=WKT2_2018", nullptr};
  crs.exportToWkt(&text, kLaterVersion.data());
  const std::unique_ptr<char, decltype(&VSIFree)> owned(text, VSIFree);
  return text == nullptr ? "" : text;
}

OGRSpatialReference plan_part_of(OGRSpatialReference crs) {
  if (crs.GetAxesCount() > 2) crs.DemoteTo2D(nullptr);
  return crs;
}

bool has_depths(const OGRSpatialReference& crs) {
  OGRAxisOrientation way = OAO_Up;
  if (crs.GetAxesCount() > 2) crs.GetAxis(nullptr, 2, &way);
  return way == OAO_Down;
}

Crs describe(OGRSpatialReference crs) {
  const bool has_other_heights =
      crs.IsCompound() != 0 &&
      (has_depths(crs) ||
       std::abs(crs.GetTargetLinearUnits("VERT_CS") / plan_part_of(crs).GetLinearUnits() - 1) > 1e-5);
  crs = plan_part_of(crs);
  // A shapefile's .prj has no code, but often matches one exactly.
  if (crs.GetAuthorityCode(nullptr) == nullptr) {
    int count = 0;
    int* confidences = nullptr;
    OGRSpatialReferenceH* matches = crs.FindMatches(nullptr, &count, &confidences);
    if (count > 0 && confidences[0] >= 90) crs = *OGRSpatialReference::FromHandle(matches[0]);
    OSRFreeSRSArray(matches);
    CPLFree(confidences);
  }
  Crs described{.name = {},
                .lon_lat = crs.IsGeographic() != 0,
                .metres_per_unit = crs.GetLinearUnits(),
                .middle = {},
                .has_other_heights = has_other_heights};
  if (crs.GetAuthorityName(nullptr) != nullptr && crs.GetAuthorityCode(nullptr) != nullptr) {
    described.name = std::string(crs.GetAuthorityName(nullptr)) + ":" + crs.GetAuthorityCode(nullptr);
  } else {
    char* text = nullptr;
    crs.exportToWkt(&text);
    described.name = text == nullptr ? "" : text;
    CPLFree(text);
  }
  return described;
}

Crs describe(const OGRSpatialReference& crs, const model::Bounds& bounds, const Messages& messages) {
  Crs described = describe(crs);
  if (described.lon_lat) described.width = (bounds.high.x - bounds.low.x) * 360 / full_turn_in(crs);
  model::Ring points{{(bounds.low.x + bounds.high.x) / 2, (bounds.low.y + bounds.high.y) / 2}};
  // A geographic system may count in grads, from Paris, or about another pole.
  if (described.lon_lat && (full_turn_in(crs) != 360 || crs.GetPrimeMeridian() != 0 || crs.IsDerivedGeographic() != 0))
    transform_between(crs, parse_crs("OGC:CRS84", messages), messages)(points);
  described.middle = points[0];
  const bool on_globe = std::abs(described.middle.x) <= 540 && std::abs(described.middle.y) <= 90;
  if (described.lon_lat && !on_globe)
    throw std::runtime_error("claims to be in longitude and latitude, but lies off the globe");
  return described;
}

double metres_per_unit_of(const OGRSpatialReference& crs) {
  return crs.IsGeographic() != 0 ? crs.GetAngularUnits() * crs.GetSemiMajor() : crs.GetLinearUnits();
}

double full_turn_in(const OGRSpatialReference& crs) { return std::round(2 * std::numbers::pi / crs.GetAngularUnits()); }

bool is_system(const OGRSpatialReference* crs) {
  return crs != nullptr && !crs->IsEmpty() && crs->IsLocal() == 0 && !STARTS_WITH_CI(crs->GetName(), "Undefined");
}

Transform transform_between(const OGRSpatialReference& from, const OGRSpatialReference& to, const Messages& messages) {
  std::unique_ptr<OGRCoordinateTransformation> made(OGRCreateCoordinateTransformation(&from, &to));
  if (!made) messages.fail("cannot be reprojected to the scene's crs");
  return [transformation = kept_fenced(std::move(made))](model::Ring& points) {
    std::vector<double> x(points.size());
    std::vector<double> y(points.size());
    std::ranges::transform(points, x.begin(), &model::Point::x);
    std::ranges::transform(points, y.begin(), &model::Point::y);
    std::vector<int> done(points.size());
    fenced([&] {
      const Messages quiet;
      transformation->Transform(static_cast<int>(x.size()), x.data(), y.data(), nullptr, done.data());
    });
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = done[i] != 0 ? model::Point{x[i], y[i]} : model::Bounds().low;
  };
}

}  // namespace strew::gdal
