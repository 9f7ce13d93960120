
#include "src/modules/gdal/packed_rtree.hpp"
#include "src/modules/gdal/systems.hpp"

namespace strew::gdal {
namespace {

OGRFieldType field_type(exports::Type type) {
  if (type == exports::Type::kInteger) return OFTInteger64;
  return type == exports::Type::kReal ? OFTReal : OFTString;
}

void set_field(OGRFeatureH feature, int field, const exports::Value& value) {
  if (const auto* real = std::get_if<double>(&value)) {
    OGR_F_SetFieldDouble(feature, field, *real);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    OGR_F_SetFieldInteger64(feature, field, static_cast<GIntBig>(*integer));
  } else if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
    OGR_F_SetFieldInteger64(feature, field, static_cast<GIntBig>(*natural));  // SQLite has no unsigned type.
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    OGR_F_SetFieldString(feature, field, std::string(*text).c_str());
  } else {
    OGR_F_SetFieldNull(feature, field);
  }
}

class GeoPackage final : public PointTable {
 public:
  GeoPackage(const std::string& path, const std::string& crs, std::span<const exports::Column> columns) : path_(path) {
    const System system = parse_crs(crs, messages_);
    // The index's triggers are those of this version.
    constexpr std::array<const char*, 2> kFileOptions{"VERSION=1.2", nullptr};
    constexpr std::array<const char*, 2> kLayerOptions{"SPATIAL_INDEX=NO", nullptr};
    dataset_.reset(GDALCreate(GDALGetDriverByName("GPKG"), path.c_str(), 0, 0, 0, GDT_Unknown, kFileOptions.data()));
    check(dataset_ != nullptr);
    layer_ = GDALDatasetCreateLayer(dataset_.get(), "placements", system.get(), wkbPoint25D, kLayerOptions.data());
    check(layer_ != nullptr);
    for (const exports::Column& column : columns) {
      const Owned<OGRFieldDefnH, &OGR_Fld_Destroy> field(OGR_Fld_Create(column.name.c_str(), field_type(column.type)));
      check(OGR_L_CreateField(layer_, field.get(), TRUE) == OGRERR_NONE);
    }
    check(GDALDatasetStartTransaction(dataset_.get(), FALSE) == OGRERR_NONE);
    index_ = std::make_unique<PackedRtree>([this](const std::string& sql) {
      GDALDatasetReleaseResultSet(dataset_.get(), GDALDatasetExecuteSQL(dataset_.get(), sql.c_str(), nullptr, nullptr));
      check(true);
    });
    feature_.reset(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
  }

  void add(model::Point3 at, std::span<const exports::Value> values) override {
    int field = 0;
    for (const exports::Value& value : values) set_field(feature_.get(), field++, value);
    OGR_G_SetPoint(point_.get(), 0, at.x, at.y, at.z);
    OGR_F_SetGeometry(feature_.get(), point_.get());
    OGR_F_SetFID(feature_.get(), OGRNullFID);
    check(OGR_L_CreateFeature(layer_, feature_.get()) == OGRERR_NONE);
    index_->add(at.plan());
  }

  void close() override {
    index_->finish();
    check(GDALDatasetCommitTransaction(dataset_.get()) == OGRERR_NONE);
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
  ScopedOption date_{"OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z"};
  ScopedOption journal_{"OGR_SQLITE_JOURNAL", "MEMORY"};
  ScopedOption no_waiting_{"OGR_SQLITE_SYNCHRONOUS", "OFF"};
  std::string path_;
  Dataset dataset_;
  OGRLayerH layer_ = nullptr;
  Feature feature_;
  Geometry point_{OGR_G_CreateGeometry(wkbPoint25D)};
  std::unique_ptr<PackedRtree> index_;
};

}  // namespace

std::unique_ptr<PointTable> create_geopackage(const std::string& path, const std::string& crs,
                                              std::span<const exports::Column> columns) {
  return std::make_unique<GeoPackage>(path, crs, columns);
}

}  // namespace strew::gdal
