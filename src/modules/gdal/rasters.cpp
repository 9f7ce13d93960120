#include <cmath>
#include <optional>

#include "src/modules/gdal/datasets.hpp"
#include "src/modules/gdal/fence.hpp"
#include "src/modules/gdal/raster_sizes.hpp"
#include "src/modules/gdal/variables.hpp"

namespace strew::gdal {
namespace {

/// GDAL would keep the blocks that it has read until they filled a twentieth of the machine's memory. Its own limit is
/// left alone, since the program that calls us may use GDAL too.
constexpr GIntBig kMaxCachedBytes = 8 << 20;

/// Before version 3.7, GDAL hands signed bytes out as unsigned, and does not see their no-data value.
bool holds_signed_bytes(GDALRasterBandH band) {
  if (GDALGetRasterDataType(band) != GDT_Byte) return false;
  const char* type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
  return type != nullptr && EQUAL(type, "SIGNEDBYTE");
}

class BandPixels final : public model::PixelSource {
 public:
  BandPixels(Dataset dataset, GDALRasterBandH band)
      : dataset_(kept_fenced(std::move(dataset))), band_(band), signed_bytes_(holds_signed_bytes(band)) {
    int has_no_data = 0;
    if (const double value = GDALGetRasterNoDataValue(band, &has_no_data); has_no_data != 0) no_data_ = value;
    int columns = 1;
    int rows = 1;
    GDALGetBlockSize(band, &columns, &rows);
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
      if (GDALGetCacheUsed64() > kMaxCachedBytes) GDALFlushCache(dataset_.get());
      read_from(band_, part, into.data(), GDT_Float32, messages);
      valid.resize((GDALGetMaskFlags(band_) & GMF_ALL_VALID) == 0 ? into.size() : 0);
      if (!valid.empty()) read_from(GDALGetMaskBand(band_), part, valid.data(), GDT_Byte, messages);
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
  static void read_from(GDALRasterBandH band, const model::PixelRect& part, void* into, GDALDataType type,
                        const Messages& messages) {
    const auto columns = static_cast<int>(part.columns);
    const auto rows = static_cast<int>(part.rows);
    if (GDALRasterIO(band, GF_Read, static_cast<int>(part.column), static_cast<int>(part.row), columns, rows, into,
                     columns, rows, type, 0, 0) != CE_None ||
        messages.failed())
      messages.fail("is truncated or damaged, or a part of it is missing");
  }

  std::shared_ptr<Dataset::element_type> dataset_;
  GDALRasterBandH band_;
  bool signed_bytes_;
  std::optional<double> no_data_;
  model::PieceSize piece_;
};

/// A palette of greys is how a picture stores its grey levels. On a map, a palette only says how to show the values.
std::vector<float> greys_of(GDALDatasetH dataset, GDALRasterBandH band, bool georeferenced) {
  constexpr std::array<const char*, 4> kPictures{"PNG", "GIF", "BMP", nullptr};
  GDALColorTableH palette = GDALGetRasterColorTable(band);
  if (palette == nullptr || (georeferenced && CSLFindString(kPictures.data(), driver_of(dataset).c_str()) < 0))
    return {};
  std::vector<float> greys;
  for (int i = 0; i < GDALGetColorEntryCount(palette); ++i) {
    const GDALColorEntry& colour = *GDALGetColorEntry(palette, i);
    if (colour.c1 != colour.c2 || colour.c1 != colour.c3) return {};
    greys.push_back(colour.c1);
  }
  return greys;
}

double full_scale_of(GDALRasterBandH band, bool has_greys) {
  if (GDALGetRasterDataType(band) != GDT_Byte && GDALGetRasterDataType(band) != GDT_UInt16) return 0;
  if (holds_signed_bytes(band)) return 0;
  const char* bits = has_greys ? "8" : GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
  return std::ldexp(1, bits != nullptr ? static_cast<int>(CPLAtof(bits))
                                       : GDALGetDataTypeSizeBits(GDALGetRasterDataType(band))) -
         1;
}

bool has_item(GDALMajorObjectH object, const char* key, const char* value) {
  const char* found = GDALGetMetadataItem(object, key, nullptr);
  return found != nullptr && EQUAL(found, value);
}

/// By the CF conventions, a grid whose coordinates are in degrees east and north need name no system.
std::string system_of(GDALDatasetH dataset) {
  if (is_system(GDALGetSpatialRef(dataset))) return wkt_of(GDALGetSpatialRef(dataset));
  const auto in_degrees = [&](const char* axis) {
    return has_item(dataset, CPLSPrintf("%s#units", axis), "degrees_east");
  };
  return std::ranges::any_of(std::array{"lon", "longitude", "x"}, in_degrees) ? "EPSG:4326" : "";
}

}  // namespace

RasterData read_raster(const RasterSource& source) {
  Messages messages;
  auto [opened, band] = open_band(source, messages);
  GDALDatasetH dataset = opened.get();
  check_sizes(dataset, band);
  RasterData data{.columns = static_cast<std::uint32_t>(GDALGetRasterBandXSize(band)),
                  .rows = static_cast<std::uint32_t>(GDALGetRasterBandYSize(band)),
                  .pixels = std::make_shared<BandPixels>(std::move(opened), band),
                  .scale = GDALGetRasterScale(band, nullptr),
                  .offset = GDALGetRasterOffset(band, nullptr),
                  .is_float = GDALDataTypeIsFloating(GDALGetRasterDataType(band)) != 0,
                  .unit = GDALGetRasterUnitType(band),
                  .is_depth = has_item(band, "positive", "down"),
                  .files = files_of(source.path, dataset)};
  data.georeferenced = GDALGetGeoTransform(dataset, data.placement.data()) == CE_None;
  data.greys = greys_of(dataset, band, data.georeferenced);
  data.has_unused_colours = GDALGetRasterColorTable(band) != nullptr && data.greys.empty() && !data.georeferenced;
  data.full_scale = full_scale_of(band, !data.greys.empty());
  if (!data.georeferenced) return data;
  warn_of_unread_system(source.path, GDALGetSpatialRef(dataset), data.warnings);
  data.system = system_of(dataset);
  return data;
}

void relate(RasterData& data, const std::string& crs) {
  const Messages messages;
  const System whole = parse_crs(data.system, messages);
  if (OSRIsCompound(whole.get()) != 0)
    data.metres_per_height = OSRGetTargetLinearUnits(whole.get(), "VERT_CS", nullptr);
  data.is_depth = data.is_depth || has_depths(whole.get());
  if (crs.empty()) return;
  const System own = plan_part_of(whole.get());
  const System target = plan_part_of(parse_crs(crs, messages).get());
  if (OSRIsSame(own.get(), target.get()) != 0 || describe(own.get()).name == crs) return;
  const bool is_geographic = OSRIsGeographic(own.get()) != 0;
  data.metres_per_unit = is_geographic ? 1 : OSRGetLinearUnits(own.get(), nullptr);
  data.full_turn = is_geographic ? full_turn_in(own.get()) : 0;
  data.to_scene = transform_between(own.get(), target.get(), messages);
  data.from_scene = transform_between(target.get(), own.get(), messages);
}

}  // namespace strew::gdal
