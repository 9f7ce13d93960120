#include <cmath>
#include <map>
#include <optional>

#include "src/gdal/datasets.hpp"
#include "src/gdal/fence.hpp"
#include "src/gdal/raster_sizes.hpp"

namespace strew::gdal {
namespace {

/// GDAL would keep the blocks that it has read until they filled a twentieth of the machine's memory. Its own limit is
/// left alone, since the program that calls us may use GDAL too.
constexpr GIntBig kMostCachedBytes = 8 << 20;

/// Before version 3.7, GDAL hands them out as unsigned, and does not see their no-data value.
bool holds_signed_bytes(GDALRasterBand& band) {
  if (band.GetRasterDataType() != GDT_Byte) return false;
  const char* type = band.GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
  return type != nullptr && EQUAL(type, "SIGNEDBYTE");
}

class BandPixels final : public model::PixelSource {
 public:
  BandPixels(GDALDatasetUniquePtr dataset, GDALRasterBand& band)
      : dataset_(kept_fenced(std::move(dataset))), band_(&band), signed_bytes_(holds_signed_bytes(band)) {
    int has_no_data = 0;
    if (const double value = band.GetNoDataValue(&has_no_data); has_no_data != 0) no_data_ = value;
    int columns = 1;
    int rows = 1;
    band.GetBlockSize(&columns, &rows);
    const auto whole_blocks = [](std::uint32_t pixels, int block) {
      const auto side = static_cast<std::uint32_t>(std::max(block, 1));
      return std::max(pixels / side, 1U) * side;
    };
    const model::PieceSize usual;
    piece_.columns = whole_blocks(usual.columns, columns);
    piece_.rows = whole_blocks(usual.columns * usual.rows / piece_.columns, rows);
  }

  model::PieceSize piece() const override { return piece_; }

  void read(const model::PixelRect& part, std::span<float> into) const override {
    // The mask stands for a no-data value of any type, and for an alpha band.
    std::vector<std::uint8_t> valid;
    fenced([&] {
      const Messages messages;
      if (GDALGetCacheUsed64() > kMostCachedBytes) dataset_->FlushCache();
      read_from(*band_, part, into.data(), GDT_Float32, messages);
      valid.resize((band_->GetMaskFlags() & GMF_ALL_VALID) == 0 ? into.size() : 0);
      if (!valid.empty()) read_from(*band_->GetMaskBand(), part, valid.data(), GDT_Byte, messages);
    });
    for (float& value : signed_bytes_ ? into : std::span<float>()) {
      if (value > 127) value -= 256;
      if (static_cast<double>(value) == no_data_) value = std::numeric_limits<float>::quiet_NaN();
    }
    for (std::size_t i = 0; i < into.size(); ++i) {
      if (!(std::abs(into[i]) < 1e30F) || (!valid.empty() && valid[i] == 0))
        into[i] = std::numeric_limits<float>::quiet_NaN();
    }
  }

 private:
  static void read_from(GDALRasterBand& band, const model::PixelRect& part, void* into, GDALDataType type,
                        const Messages& messages) {
    const auto columns = static_cast<int>(part.columns);
    const auto rows = static_cast<int>(part.rows);
    if (band.RasterIO(GF_Read, static_cast<int>(part.column), static_cast<int>(part.row), columns, rows, into, columns,
                      rows, type, 0, 0) != CE_None ||
        messages.failed())
      messages.fail("is truncated or damaged, or a part of it is missing");
  }

  std::shared_ptr<GDALDataset> dataset_;
  GDALRasterBand* band_;
  bool signed_bytes_;
  std::optional<double> no_data_;
  model::PieceSize piece_;
};

double full_scale_of(GDALRasterBand& band) {
  if (band.GetRasterDataType() != GDT_Byte && band.GetRasterDataType() != GDT_UInt16) return 0;
  if (holds_signed_bytes(band)) return 0;
  const char* bits = band.GetColorTable() != nullptr ? "8" : band.GetMetadataItem("NBITS", "IMAGE_STRUCTURE");
  return std::ldexp(
             1, bits != nullptr ? static_cast<int>(CPLAtof(bits)) : GDALGetDataTypeSizeBits(band.GetRasterDataType())) -
         1;
}

/// What the file says its heights are in, by its vertical system or its band's unit. 0 if it says nothing.
double stated_metres_per_height(const OGRSpatialReference& crs, GDALRasterBand& band) {
  if (crs.IsCompound() != 0) return crs.GetTargetLinearUnits("VERT_CS");
  static const std::map<std::string, double> units{
      {"m", 1},       {"metre", 1},     {"metres", 1},   {"meter", 1},
      {"meters", 1},  {"cm", 0.01},     {"mm", 0.001},   {"us survey foot", 1200.0 / 3937},
      {"ft", 0.3048}, {"foot", 0.3048}, {"feet", 0.3048}};
  const auto unit = units.find(CPLString(band.GetUnitType()).tolower());
  return unit == units.end() ? 0 : unit->second;
}

model::Point middle_of(GDALDataset& dataset, std::array<double, 6> placement) {
  model::Point middle;
  GDALApplyGeoTransform(placement.data(), dataset.GetRasterXSize() / 2.0, dataset.GetRasterYSize() / 2.0, &middle.x,
                        &middle.y);
  return middle;
}

/// PROJ gives longitudes from -180 to 180, and a raster may count to 360, or run across the date line.
Transform with_longitudes_about(double middle, double full_turn, Transform transform) {
  return [=, plain = std::move(transform)](model::Ring& points) {
    plain(points);
    for (model::Point& point : points) point.x -= full_turn * std::round((point.x - middle) / full_turn);
  };
}

/// A geotransform is always east, then north.
OGRSpatialReference system_of(const GDALDataset& dataset) {
  OGRSpatialReference own = *dataset.GetSpatialRef();
  own.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return own;
}

}  // namespace

Crs crs_of_raster(const std::string& path) {
  Messages messages;
  const GDALDatasetUniquePtr dataset = open_dataset(path, GDAL_OF_RASTER, messages);
  std::array<double, 6> placement{};
  if (!is_system(dataset->GetSpatialRef()) || dataset->GetGeoTransform(placement.data()) != CE_None) return {};
  return describe(system_of(*dataset), middle_of(*dataset, placement), messages);
}

RasterData read_raster(const std::string& path, int band_number, const std::string& crs) {
  Messages messages;
  GDALDatasetUniquePtr opened = open_dataset(path, GDAL_OF_RASTER, messages);
  GDALDataset* dataset = opened.get();
  if (band_number > dataset->GetRasterCount())
    throw std::runtime_error("has no band " + std::to_string(band_number) + "; it has " +
                             std::to_string(dataset->GetRasterCount()));
  GDALRasterBand& band = *dataset->GetRasterBand(band_number);
  check_sizes(*dataset, band);
  RasterData data{.columns = static_cast<std::uint32_t>(band.GetXSize()),
                  .rows = static_cast<std::uint32_t>(band.GetYSize()),
                  .pixels = std::make_shared<BandPixels>(std::move(opened), band),
                  .scale = band.GetScale(),
                  .offset = band.GetOffset(),
                  .full_scale = full_scale_of(band),
                  .files = files_of(*dataset)};
  const GDALColorTable* palette = band.GetColorTable();
  for (int i = 0; palette != nullptr && i < palette->GetColorEntryCount(); ++i)
    data.greys.push_back(palette->GetColorEntry(i)->c1);
  data.georeferenced = dataset->GetGeoTransform(data.placement.data()) == CE_None;
  if (data.georeferenced) warn_of_unread_system(path, dataset->GetSpatialRef(), data.warnings);
  if (!data.georeferenced || !is_system(dataset->GetSpatialRef()) || crs.empty()) return data;

  const OGRSpatialReference own = system_of(*dataset);
  data.metres_per_height = stated_metres_per_height(own, band);
  const OGRSpatialReference target = parse_crs(crs, messages);
  if (own.IsSame(&target) != 0 || describe(own).name == crs) return data;
  if (data.metres_per_height == 0) data.metres_per_height = own.IsGeographic() != 0 ? 1 : own.GetLinearUnits();
  data.to_scene = transform_between(own, target, messages);
  data.from_scene = transform_between(target, own, messages);
  if (own.IsGeographic() != 0)
    data.from_scene = with_longitudes_about(middle_of(*dataset, data.placement).x, full_turn_in(own), data.from_scene);
  return data;
}

}  // namespace strew::gdal
