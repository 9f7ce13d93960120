#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_priv.h>
#include <ogr_srs_api.h>
#include <ogrsf_frmts.h>

#include <cmath>
#include <stdexcept>

#include "src/gdal/vector_reader.hpp"

namespace strew::gdal {
namespace {

/// Keeps GDAL's messages off the terminal, and its first failure for ours.
class Messages {
 public:
  Messages() { CPLPushErrorHandlerEx(&Messages::note, this); }
  ~Messages() { CPLPopErrorHandler(); }
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;

  bool failed() const { return !failure_.empty(); }
  void forget() { failure_.clear(); }
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(failed() ? cause + ": " + failure_ : cause);
  }

 private:
  static void CPL_STDCALL note(CPLErr level, CPLErrorNum /*number*/, const char* text) {
    auto* messages = static_cast<Messages*>(CPLGetErrorHandlerUserData());
    if (level >= CE_Failure && !messages->failed()) messages->failure_ = text;
  }

  std::string failure_;
};

OGRSpatialReference parse_crs(const std::string& name, const Messages& messages) {
  OGRSpatialReference crs;
  if (crs.SetFromUserInput(name.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) != OGRERR_NONE) {
    messages.fail("is not a coordinate system that PROJ knows");
  }
  crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

Crs describe(OGRSpatialReference crs) {
  // A shapefile's .prj has no code, but often matches one exactly.
  if (crs.GetAuthorityCode(nullptr) == nullptr) {
    int count = 0;
    int* confidences = nullptr;
    OGRSpatialReferenceH* matches = crs.FindMatches(nullptr, &count, &confidences);
    if (count > 0 && confidences[0] >= 90) crs = *OGRSpatialReference::FromHandle(matches[0]);
    OSRFreeSRSArray(matches);
    CPLFree(confidences);
  }
  Crs described{.name = {}, .lon_lat = crs.IsGeographic() != 0, .metres_per_unit = crs.GetLinearUnits(), .middle = {}};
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

model::Ring points_of(const OGRSimpleCurve& curve) {
  model::Ring points;
  for (const OGRPoint& point : curve) points.push_back({point.getX(), point.getY()});
  return points;
}

void collect(const OGRGeometry* geometry, scene::RawShapes& shapes) {
  if (geometry == nullptr || geometry->IsEmpty() != 0) {
    ++shapes.nulls;
    return;
  }
  const OGRwkbGeometryType type = wkbFlatten(geometry->getGeometryType());
  if (type == wkbPoint) {
    shapes.points.push_back({geometry->toPoint()->getX(), geometry->toPoint()->getY()});
  } else if (type == wkbLineString) {
    shapes.lines.push_back(points_of(*geometry->toLineString()));
  } else if (type == wkbPolygon || type == wkbTriangle) {
    model::Polygon& polygon = shapes.polygons.emplace_back();
    for (const OGRLinearRing* ring : *geometry->toPolygon()) polygon.push_back(points_of(*ring));
  } else if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection) != 0) {
    for (const OGRGeometry* part : *geometry->toGeometryCollection()) collect(part, shapes);
  } else if (OGR_GT_IsSubClassOf(type, wkbPolyhedralSurface) != 0) {
    for (const OGRGeometry* face : *geometry->toPolyhedralSurface()) collect(face, shapes);
  } else {
    constexpr double kDegreesPerSide = 0.5;
    collect(OGRGeometryUniquePtr(geometry->getLinearGeometry(kDegreesPerSide)).get(), shapes);
  }
}

/// One layer of an open file, filtered.
class OpenLayer {
 public:
  OpenLayer(const VectorSource& source, Messages& messages)
      : dataset_(GDALDataset::Open(source.path.c_str(), GDAL_OF_VECTOR | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR)) {
    if (!dataset_) messages.fail("is not a vector file that GDAL reads");
    layer_ = choose_layer(source.layer);
    messages.forget();
    if (!source.where.empty() && layer_->SetAttributeFilter(source.where.c_str()) != OGRERR_NONE) {
      messages.fail("cannot be filtered by `where: " + source.where + "`");
    }
    crs_ = layer_->GetSpatialRef();
    // GeoPackage calls "no system" an undefined geographic or Cartesian one.
    if (crs_ != nullptr && (crs_->IsEmpty() || crs_->IsLocal() != 0 || STARTS_WITH_CI(crs_->GetName(), "Undefined")))
      crs_ = nullptr;
    for (const OGRFeatureUniquePtr& feature : *layer_) collect(feature->GetGeometryRef(), shapes_);
    if (messages.failed())
      messages.fail(source.where.empty() ? "could not be read to its end"
                                         : "could not be read with `where: " + source.where + "`");
    shapes_.for_each_point([&](model::Point point) { bounds_.add(point); });
    // GeoJSON is lon/lat unless it says otherwise, but people save plans in it too.
    const double furthest_x = std::max(-bounds_.low.x, bounds_.high.x);
    const double furthest_y = std::max(-bounds_.low.y, bounds_.high.y);
    claims_lon_lat_falsely_ = crs_ != nullptr && crs_->IsGeographic() != 0 && (furthest_x > 360 || furthest_y > 90);
  }

  const OGRSpatialReference* crs() const { return claims_lon_lat_falsely_ || bounds_.empty() ? nullptr : crs_; }

  /// Data that is over half the globe wide most likely straddles 180 degrees.
  model::Point middle() const {
    const bool straddles = bounds_.high.x - bounds_.low.x > 180;
    return {straddles ? bounds_.high.x : (bounds_.low.x + bounds_.high.x) / 2, (bounds_.low.y + bounds_.high.y) / 2};
  }

  VectorData take_data() {
    VectorData data{.shapes = std::move(shapes_), .files = {}, .warnings = {}};
    const CPLStringList files(dataset_->GetFileList());
    for (int i = 0; i < files.size(); ++i) data.files.emplace_back(files[i]);
    if (claims_lon_lat_falsely_)
      data.warnings.emplace_back("its coordinates cannot be the lon/lat that it claims, and are used as they are");
    return data;
  }

 private:
  OGRLayer* choose_layer(const std::string& name) const {
    if (name.empty() && dataset_->GetLayerCount() == 1) return dataset_->GetLayer(0);
    if (OGRLayer* layer = name.empty() ? nullptr : dataset_->GetLayerByName(name.c_str())) return layer;
    std::string names;
    for (OGRLayer* layer : dataset_->GetLayers()) names += std::string(names.empty() ? "" : ", ") + layer->GetName();
    if (names.empty()) throw std::runtime_error("has no vector layers");
    throw std::runtime_error((name.empty() ? "needs a `layer`" : "has no layer '" + name + "'") + "; it has: " + names);
  }

  GDALDatasetUniquePtr dataset_;
  OGRLayer* layer_ = nullptr;
  const OGRSpatialReference* crs_ = nullptr;
  scene::RawShapes shapes_;
  model::Bounds bounds_;
  bool claims_lon_lat_falsely_ = false;
};

void reproject(scene::RawShapes& shapes, const OGRSpatialReference& from, const OGRSpatialReference& to,
               const Messages& messages) {
  const std::unique_ptr<OGRCoordinateTransformation> transformation(OGRCreateCoordinateTransformation(&from, &to));
  if (!transformation) messages.fail("cannot be reprojected to the scene's crs");
  std::vector<double> x;
  std::vector<double> y;
  shapes.for_each_point([&](model::Point point) {
    x.push_back(point.x);
    y.push_back(point.y);
  });
  std::vector<int> done(x.size());
  transformation->Transform(static_cast<int>(x.size()), x.data(), y.data(), nullptr, done.data());
  if (std::ranges::count(done, 0) > 0) messages.fail("has points that cannot be reprojected to the scene's crs");
  std::size_t i = 0;
  shapes.for_each_point([&](model::Point& point) {
    point = {x[i], y[i]};
    ++i;
  });
}

class GdalReader final : public VectorReader {
 public:
  GdalReader() {
    GDALAllRegister();
    OSRSetPROJEnableNetwork(FALSE);
  }

  Crs crs_named(const std::string& name) const override {
    const Messages messages;
    return describe(parse_crs(name, messages));
  }

  Crs crs_of(const VectorSource& source) const override {
    Messages messages;
    const OpenLayer layer(source, messages);
    if (layer.crs() == nullptr) return {};
    Crs crs = describe(*layer.crs());
    crs.middle = layer.middle();
    return crs;
  }

  VectorData read(const VectorSource& source, const std::string& crs) const override {
    Messages messages;
    OpenLayer layer(source, messages);
    VectorData data = layer.take_data();
    if (layer.crs() == nullptr || crs.empty()) return data;
    const OGRSpatialReference target = parse_crs(crs, messages);
    data.reprojected = layer.crs()->IsSame(&target) == 0;
    if (data.reprojected) reproject(data.shapes, *layer.crs(), target, messages);
    return data;
  }
};

}  // namespace
}  // namespace strew::gdal

const strew::gdal::VectorReader* strew_gdal_reader() {
  static const strew::gdal::GdalReader reader;
  return &reader;
}
