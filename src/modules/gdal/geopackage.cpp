#include <cpl_conv.h>
#include <ogrsf_frmts.h>

#include "src/modules/gdal/packed_rtree.hpp"
#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {
namespace {

OGRFieldType field_type(exports::Type type) {
  if (type == exports::Type::kInteger) return OFTInteger64;
  return type == exports::Type::kReal ? OFTReal : OFTString;
}

void set_field(OGRFeature& feature, int field, const exports::Value& value) {
  if (const auto* real = std::get_if<double>(&value)) {
    feature.SetField(field, *real);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    feature.SetField(field, static_cast<GIntBig>(*integer));
  } else if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
    feature.SetField(field, static_cast<GIntBig>(*natural));  // SQLite has no unsigned type.
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    feature.SetField(field, std::string(*text).c_str());
  } else {
    feature.SetFieldNull(field);
  }
}

class GeoPackage final : public PointTable {
 public:
  GeoPackage(const std::string& path, const std::string& crs, std::span<const exports::Column> columns) : path_(path) {
    OGRSpatialReference system = parse_crs(crs, messages_);
    GDALDriver* driver = GetGDALDriverManager()->GetDriverByName("GPKG");
    if (driver != nullptr) dataset_.reset(driver->Create(path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    check(dataset_ != nullptr);
    CPLStringList options;
    options.SetNameValue("SPATIAL_INDEX", "NO");
    layer_ = dataset_->CreateLayer("placements", &system, wkbPoint25D, options.List());
    check(layer_ != nullptr);
    for (const exports::Column& column : columns) {
      OGRFieldDefn field(column.name.c_str(), field_type(column.type));
      check(layer_->CreateField(&field) == OGRERR_NONE);
    }
    check(dataset_->StartTransaction() == OGRERR_NONE);
    index_ = std::make_unique<PackedRtree>([this](const std::string& sql) {
      dataset_->ReleaseResultSet(dataset_->ExecuteSQL(sql.c_str(), nullptr, nullptr));
      check(true);
    });
    feature_.reset(OGRFeature::CreateFeature(layer_->GetLayerDefn()));
  }

  void add(model::Point3 at, std::span<const exports::Value> values) override {
    int field = 0;
    for (const exports::Value& value : values) set_field(*feature_, field++, value);
    const OGRPoint point(at.x, at.y, at.z);
    feature_->SetGeometry(&point);
    feature_->SetFID(OGRNullFID);
    check(layer_->CreateFeature(feature_.get()) == OGRERR_NONE);
    index_->add(at.plan());
  }

  void close() override {
    index_->finish();
    check(dataset_->CommitTransaction() == OGRERR_NONE);
    feature_.reset();
    dataset_.reset();  // Closing reports a failure only by a message.
    check(true);
  }

 private:
  void check(bool done) const {
    if (!done || messages_.failed()) messages_.fail("cannot write " + path_);
  }

  Messages messages_;
  // The same rows give the same bytes; and a file that fails is thrown away, so it needs no journal beside it.
  CPLConfigOptionSetter date_{"OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z", false};
  CPLConfigOptionSetter journal_{"OGR_SQLITE_JOURNAL", "MEMORY", false};
  CPLConfigOptionSetter no_waiting_{"OGR_SQLITE_SYNCHRONOUS", "OFF", false};
  std::string path_;
  GDALDatasetUniquePtr dataset_;
  OGRLayer* layer_ = nullptr;
  OGRFeatureUniquePtr feature_;
  std::unique_ptr<PackedRtree> index_;
};

}  // namespace

std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                              std::span<const exports::Column> columns) {
  return std::make_unique<GeoPackage>(path, crs, columns);
}

}  // namespace strew::gdal
