#include <ogrsf_frmts.h>

#include <numbers>

#include "src/gdal/datasets.hpp"

namespace strew::gdal {
namespace {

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
    if (points_ > scene::kMostVertices) throw std::runtime_error(scene::too_many(scene::kMostVertices, "vertices"));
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

/// One layer of an open file, filtered.
class OpenLayer {
 public:
  OpenLayer(const VectorSource& source, Messages& messages)
      : dataset_(open_dataset(source.path, GDAL_OF_VECTOR, messages)) {
    layer_ = choose_layer(source.layer);
    messages.forget();
    if (!source.where.empty() && layer_->SetAttributeFilter(source.where.c_str()) != OGRERR_NONE) {
      messages.fail("cannot be filtered by `where: " + source.where + "`");
    }
    crs_ = layer_->GetSpatialRef();
    if (messages.failed()) messages.fail("has a coordinate system or a source that cannot be read");
    if (!is_system(crs_)) crs_ = nullptr;
    const bool counted = source.where.empty() && layer_->TestCapability(OLCFastFeatureCount) != 0;
    const GIntBig stated = counted ? layer_->GetFeatureCount() : 0;
    check_features(stated);
    GIntBig features = 0;
    for (const OGRFeatureUniquePtr& feature : *layer_) {
      check_features(++features);
      found_.add(feature->GetGeometryRef());
    }
    // Other formats' counts may be stale, or take in deleted features.
    if (messages.failed() || (features < stated && EQUAL(dataset_->GetDriverName(), "FlatGeobuf")))
      messages.fail(source.where.empty() ? "could not be read to its end"
                                         : "could not be read with `where: " + source.where + "`");
    found_.shapes.for_each_point([&](model::Point point) { bounds_.add(point); });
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
    VectorData data{.shapes = std::move(found_.shapes), .files = files_of(*dataset_), .warnings = {}};
    if (claims_lon_lat_falsely_)
      data.warnings.emplace_back("its coordinates cannot be the lon/lat that it claims, and are used as they are");
    warn_of_unread_system(dataset_->GetDescription(), layer_->GetSpatialRef(), data.warnings);
    return data;
  }

 private:
  static void check_features(GIntBig count) {
    if (count > scene::kMostFeatures)
      throw std::runtime_error(scene::too_many(scene::kMostFeatures, "features") + "; choose some with `where`");
  }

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
  Collector found_;
  model::Bounds bounds_;
  bool claims_lon_lat_falsely_ = false;
};

}  // namespace

Crs crs_of_vectors(const VectorSource& source) {
  Messages messages;
  const OpenLayer layer(source, messages);
  if (layer.crs() == nullptr) return {};
  return describe(*layer.crs(), layer.middle(), messages);
}

VectorData read_vectors(const VectorSource& source, const std::string& crs) {
  Messages messages;
  OpenLayer layer(source, messages);
  VectorData data = layer.take_data();
  if (layer.crs() != nullptr && !crs.empty()) reproject(data, *layer.crs(), crs, messages);
  return data;
}

void reproject(VectorData& data, const OGRSpatialReference& own, const std::string& crs, const Messages& messages) {
  const OGRSpatialReference target = parse_crs(crs, messages);
  data.reprojected = own.IsSame(&target) == 0;
  if (!data.reprojected) return;
  data.shapes.slack *= (own.IsGeographic() != 0 ? own.GetAngularUnits() * own.GetSemiMajor() : own.GetLinearUnits()) /
                       target.GetLinearUnits();
  model::Ring points;
  data.shapes.for_each_point([&](model::Point point) { points.push_back(point); });
  transform_between(own, target, messages)(points);
  if (std::ranges::count(points, model::Bounds().low) > 0)
    messages.fail("has points that cannot be reprojected to the scene's crs");
  auto next = points.begin();
  data.shapes.for_each_point([&](model::Point& point) { point = *next++; });
}

}  // namespace strew::gdal
