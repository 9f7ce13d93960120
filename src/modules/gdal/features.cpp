#include "src/modules/gdal/features.hpp"

#include <charconv>

#include "src/modules/gdal/collector.hpp"
#include "src/modules/gdal/datasets.hpp"

namespace strew::gdal {
namespace {

void check_features(GIntBig count) {
  if (count > scene::kMaxFeatures)
    throw std::runtime_error(scene::too_many(scene::kMaxFeatures, "features") + "; choose some with `where`");
}

bool holds_shapes(OGRLayerH layer) {
  if (OGR_L_GetGeomType(layer) == wkbNone) return false;
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    if (OGR_F_GetGeometryRef(feature.get()) != nullptr) return true;
  }
  return false;
}

std::string text_of_field(OGRFeatureH feature, int field) {
  if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return {};
  OGRFieldDefnH kind = OGR_F_GetFieldDefnRef(feature, field);
  const OGRFieldType type = OGR_Fld_GetType(kind);
  if (type == OFTReal) {
    std::array<char, 400> digits{};
    const auto shortest = [&](auto number) {
      return std::string(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
    };
    const double number = OGR_F_GetFieldAsDouble(feature, field);
    if (std::isnan(number)) return {};
    return OGR_Fld_GetSubType(kind) == OFSTFloat32 ? shortest(static_cast<float>(number)) : shortest(number);
  }
  std::string text = OGR_F_GetFieldAsString(feature, field);
  if (type == OFTDate || type == OFTDateTime) std::ranges::replace(text, '/', '-');
  return text;
}

/// A layer's fields as columns of text. A table's key is the first of them if the user named it.
class LayerColumns {
 public:
  explicit LayerColumns(OGRLayerH layer) {
    constexpr std::array<const char*, 5> kMadeUpKeys{"", "fid", "ogc_fid", "objectid", nullptr};
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
    const char* key = OGR_L_GetFIDColumn(layer);
    has_key_ = CSLFindString(kMadeUpKeys.data(), key) < 0 && OGR_FD_GetFieldIndex(fields, key) < 0;
    if (has_key_) names_.emplace_back(key);
    for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i)
      names_.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, i)));
  }

  const std::vector<std::string>& names() const { return names_; }

  std::string cell(OGRFeatureH feature, std::size_t column) const {
    const int field = static_cast<int>(column) - (has_key_ ? 1 : 0);
    return field < 0 ? std::to_string(OGR_F_GetFID(feature)) : text_of_field(feature, field);
  }

 private:
  bool has_key_;
  std::vector<std::string> names_;
};

/// Records the fields of a feature whose points have just been added to `shapes`.
void add_rows(const LayerColumns& columns, OGRFeatureH feature, std::int64_t number, const scene::RawShapes& shapes,
              FeatureTable& table) {
  if (!shapes.lines.empty() || !shapes.polygons.empty()) {
    throw std::runtime_error("has a line or a polygon as feature " + std::to_string(number) +
                             ", and `at` takes only points; choose those with `layer` or `where`");
  }
  std::vector<std::string> row(columns.names().size());
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = columns.cell(feature, i);
  table.rows.resize(shapes.points.size(), row);
  table.features.resize(shapes.points.size(), number);
}

/// Keeps the cells of the columns that a source asks for.
class CellKeeper {
 public:
  CellKeeper(const LayerColumns& columns, const std::vector<std::string>& wanted) : columns_(&columns) {
    kept.names = columns.names();
    for (std::size_t i = 0; i < kept.names.size(); ++i) {
      const auto is_it = [&](const std::string& name) { return EQUAL(name.c_str(), kept.names[i].c_str()); };
      if (std::ranges::any_of(wanted, is_it) && kept.cells.try_emplace(kept.names[i]).second) chosen_.push_back(i);
    }
  }

  /// Records a feature that has just been added to `shapes`.
  void add(OGRFeatureH feature, const scene::RawShapes& shapes) {
    for (const std::size_t column : chosen_) kept.cells[kept.names[column]].push_back(columns_->cell(feature, column));
    if (!chosen_.empty()) kept.claim(shapes, features_++);
  }

  FeatureColumns kept;

 private:
  const LayerColumns* columns_;
  std::vector<std::size_t> chosen_;
  std::uint32_t features_ = 0;
};

/// GDAL has cut a drawing's arcs into sides of a degree, which show as equal sides that turn by no more.
double rise_of_arcs(const scene::RawShapes& shapes) {
  double max = 0;
  for (const model::Ring& line : shapes.lines) {
    for (std::size_t i = 2; i < line.size(); ++i) {
      const model::Point in{line[i - 1].x - line[i - 2].x, line[i - 1].y - line[i - 2].y};
      const model::Point out{line[i].x - line[i - 1].x, line[i].y - line[i - 1].y};
      const double side = std::sqrt(in.x * in.x + in.y * in.y);
      const double turn = std::abs(in.x * out.y - in.y * out.x) / (side * side);
      if (turn > 1e-6 && turn < 0.018 && std::abs(std::sqrt(out.x * out.x + out.y * out.y) - side) < 1e-6 * side)
        max = std::max(max, side * turn / 8);
    }
  }
  return max;
}

}  // namespace

OpenLayer::OpenLayer(const VectorSource& source, Messages& messages) : source_(&source), path_(source.path) {
  if (!source.geojson.empty()) {
    path_ = "/vsimem/strew-given.geojson";  // The fence lets one call through at a time.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is only read.
    auto* bytes = reinterpret_cast<GByte*>(const_cast<char*>(source.geojson.data()));
    VSIFCloseL(VSIFileFromMemBuffer(path_.c_str(), bytes, source.geojson.size(), FALSE));
  }
  datasets_ = open_datasets(path_, GDAL_OF_VECTOR, messages);
  layer_ = choose_layer();
  messages.forget();
  if (!source.where.empty() && OGR_L_SetAttributeFilter(layer_, source.where.c_str()) != OGRERR_NONE)
    messages.fail("cannot be filtered by `where: " + source.where + "`");
  OGR_L_GetSpatialRef(layer_);
  if (messages.failed()) messages.fail("has a coordinate system or a source that cannot be read");
}

OpenLayer::~OpenLayer() {
  datasets_.clear();
  if (!source_->geojson.empty()) VSIUnlink(path_.c_str());
}

OGRSpatialReferenceH OpenLayer::crs() const {
  return is_system(OGR_L_GetSpatialRef(layer_)) ? OGR_L_GetSpatialRef(layer_) : nullptr;
}

/// GDAL shows a DXF file as one layer, whose features name their drawing layers.
OGRLayerH OpenLayer::choose_layer() {
  const std::string& name = source_->layer;
  std::vector<std::pair<GDALDatasetH, OGRLayerH>> layers;
  std::vector<std::string> names;
  for (const Dataset& dataset : datasets_) {
    if (OGRLayerH named = name.empty() ? nullptr : GDALDatasetGetLayerByName(dataset.get(), name.c_str())) {
      layers = {{dataset.get(), named}};
      names = {name};
      break;
    }
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset.get()); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), i);
      if (layer == nullptr) continue;
      layers.emplace_back(dataset.get(), layer);
      names.emplace_back(OGR_L_GetName(layer));
    }
  }
  if (layers.empty()) throw std::runtime_error("has no vector layers");
  const bool is_unknown = !name.empty() && names != std::vector{name};
  if (layers.size() > 1) {
    const auto has_shapes = [](const auto& one) { return holds_shapes(one.second); };
    const auto first = std::ranges::find_if(layers, has_shapes);
    if (first != layers.end() && std::none_of(first + 1, layers.end(), has_shapes)) layers = {*first};
  }
  is_drawing_ = layers.size() == 1 && driver_of(layers[0].first) == "DXF";
  if (layers.size() != 1 || (is_unknown && !is_drawing_))
    throw std::runtime_error((name.empty() ? "needs a `layer`" : "has no layer '" + name + "'") +
                             "; it has: " + listed(names));
  if (is_unknown) drawing_layer_ = name;
  dataset_ = layers[0].first;
  return layers[0].second;
}

void OpenLayer::check_drawing_layer(const std::set<std::string>& found) const {
  const auto is_it = [&](const std::string& name) { return EQUAL(name.c_str(), drawing_layer_.c_str()); };
  if (!drawing_layer_.empty() && source_->where.empty() && std::ranges::none_of(found, is_it))
    throw std::runtime_error("has no layer '" + drawing_layer_ + "'; it has: " + listed({found.begin(), found.end()}));
}

VectorData OpenLayer::read(Messages& messages) {
  const std::string& where = source_->where;
  const GIntBig stated =
      where.empty() && OGR_L_TestCapability(layer_, OLCFastFeatureCount) != 0 ? OGR_L_GetFeatureCount(layer_, TRUE) : 0;
  check_features(stated);
  Collector found;
  const LayerColumns columns(layer_);
  FeatureTable table{columns.names(), {}, {}};
  CellKeeper cells(columns, source_->columns);
  std::set<std::string> drawing_layers;
  GIntBig features = 0;
  const auto field = [&](const char* name) { return OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer_), name); };
  OGR_L_ResetReading(layer_);
  while (const Feature owned{OGR_L_GetNextFeature(layer_)}) {
    OGRFeatureH feature = owned.get();
    check_features(++features);
    if (is_drawing_) {
      const std::string& own = *drawing_layers.emplace(OGR_F_GetFieldAsString(feature, field("Layer"))).first;
      const bool is_on_paper = OGR_F_GetFieldAsInteger(feature, field("PaperSpace")) != 0;
      if (is_on_paper || (!drawing_layer_.empty() && !EQUAL(own.c_str(), drawing_layer_.c_str()))) continue;
    }
    found.add(OGR_F_GetGeometryRef(feature));
    if (source_->as_table) add_rows(columns, feature, features, found.shapes, table);
    cells.add(feature, found.shapes);
  }
  // Other formats' counts may be stale, or take in deleted features.
  if (messages.failed() || (features < stated && driver_of(dataset_) == "FlatGeobuf"))
    messages.fail(where.empty() ? "could not be read to its end" : "could not be read with `where: " + where + "`");
  check_drawing_layer(drawing_layers);
  if (is_drawing_) found.shapes.slack = std::max(found.shapes.slack, rise_of_arcs(found.shapes));
  VectorData data{.shapes = std::move(found.shapes),
                  .files = files_of(path_, dataset_),
                  .warnings = {},
                  .is_drawing = is_drawing_,
                  .table = std::move(table),
                  .columns = std::move(cells.kept)};
  warn_of_unread_system(GDALGetDescription(dataset_), OGR_L_GetSpatialRef(layer_), data.warnings);
  return data;
}

}  // namespace strew::gdal
