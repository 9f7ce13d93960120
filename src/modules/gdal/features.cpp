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

bool holds_shapes(OGRLayer& layer) {
  if (layer.GetGeomType() == wkbNone) return false;
  for (const OGRFeatureUniquePtr& feature : layer) {
    if (feature->GetGeometryRef() != nullptr) return true;
  }
  return false;
}

std::string text_of_field(const OGRFeature& feature, int field) {
  if (!feature.IsFieldSetAndNotNull(field)) return {};
  const OGRFieldDefn& kind = *feature.GetFieldDefnRef(field);
  if (kind.GetType() == OFTReal) {
    std::array<char, 400> digits{};
    const auto shortest = [&](auto number) {
      return std::string(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
    };
    const double number = feature.GetFieldAsDouble(field);
    if (std::isnan(number)) return {};
    return kind.GetSubType() == OFSTFloat32 ? shortest(static_cast<float>(number)) : shortest(number);
  }
  std::string text = feature.GetFieldAsString(field);
  if (kind.GetType() == OFTDate || kind.GetType() == OFTDateTime) std::ranges::replace(text, '/', '-');
  return text;
}

/// A layer's fields as columns of text. A table's key is the first of them if the user named it.
class LayerColumns {
 public:
  explicit LayerColumns(OGRLayer& layer) {
    constexpr std::array<const char*, 5> kMadeUpKeys{"", "fid", "ogc_fid", "objectid", nullptr};
    const OGRFeatureDefn& fields = *layer.GetLayerDefn();
    has_key_ =
        CSLFindString(kMadeUpKeys.data(), layer.GetFIDColumn()) < 0 && fields.GetFieldIndex(layer.GetFIDColumn()) < 0;
    if (has_key_) names_.emplace_back(layer.GetFIDColumn());
    for (int i = 0; i < fields.GetFieldCount(); ++i) names_.emplace_back(fields.GetFieldDefn(i)->GetNameRef());
  }

  const std::vector<std::string>& names() const { return names_; }

  std::string cell(const OGRFeature& feature, std::size_t column) const {
    const int field = static_cast<int>(column) - (has_key_ ? 1 : 0);
    return field < 0 ? std::to_string(feature.GetFID()) : text_of_field(feature, field);
  }

 private:
  bool has_key_;
  std::vector<std::string> names_;
};

/// Records the fields of a feature whose points have just been added to `shapes`.
void add_rows(const LayerColumns& columns, const OGRFeature& feature, std::int64_t number,
              const scene::RawShapes& shapes, FeatureTable& table) {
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
  void add(const OGRFeature& feature, const scene::RawShapes& shapes) {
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
  if (!source.where.empty() && layer_->SetAttributeFilter(source.where.c_str()) != OGRERR_NONE)
    messages.fail("cannot be filtered by `where: " + source.where + "`");
  layer_->GetSpatialRef();
  if (messages.failed()) messages.fail("has a coordinate system or a source that cannot be read");
}

OpenLayer::~OpenLayer() {
  datasets_.clear();
  if (!source_->geojson.empty()) VSIUnlink(path_.c_str());
}

const OGRSpatialReference* OpenLayer::crs() const {
  return is_system(layer_->GetSpatialRef()) ? layer_->GetSpatialRef() : nullptr;
}

/// GDAL shows a DXF file as one layer, whose features name their drawing layers.
OGRLayer* OpenLayer::choose_layer() {
  const std::string& name = source_->layer;
  std::vector<std::pair<GDALDataset*, OGRLayer*>> layers;
  std::vector<std::string> names;
  for (const GDALDatasetUniquePtr& dataset : datasets_) {
    if (OGRLayer* named = name.empty() ? nullptr : dataset->GetLayerByName(name.c_str())) {
      layers = {{dataset.get(), named}};
      names = {name};
      break;
    }
    for (OGRLayer* layer : dataset->GetLayers()) {
      layers.emplace_back(dataset.get(), layer);
      names.emplace_back(layer->GetName());
    }
  }
  if (layers.empty()) throw std::runtime_error("has no vector layers");
  const bool is_unknown = !name.empty() && names != std::vector{name};
  if (layers.size() > 1) {
    const auto has_shapes = [](const auto& one) { return holds_shapes(*one.second); };
    const auto first = std::ranges::find_if(layers, has_shapes);
    if (first != layers.end() && std::none_of(first + 1, layers.end(), has_shapes)) layers = {*first};
  }
  is_drawing_ = layers.size() == 1 && EQUAL(layers[0].first->GetDriverName(), "DXF");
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
      where.empty() && layer_->TestCapability(OLCFastFeatureCount) != 0 ? layer_->GetFeatureCount() : 0;
  check_features(stated);
  Collector found;
  const LayerColumns columns(*layer_);
  FeatureTable table{columns.names(), {}, {}};
  CellKeeper cells(columns, source_->columns);
  std::set<std::string> drawing_layers;
  GIntBig features = 0;
  for (const OGRFeatureUniquePtr& feature : *layer_) {
    check_features(++features);
    if (is_drawing_) {
      const std::string& own = *drawing_layers.emplace(feature->GetFieldAsString("Layer")).first;
      const bool is_on_paper = feature->GetFieldAsInteger("PaperSpace") != 0;
      if (is_on_paper || (!drawing_layer_.empty() && !EQUAL(own.c_str(), drawing_layer_.c_str()))) continue;
    }
    found.add(feature->GetGeometryRef());
    if (source_->as_table) add_rows(columns, *feature, features, found.shapes, table);
    cells.add(*feature, found.shapes);
  }
  // Other formats' counts may be stale, or take in deleted features.
  if (messages.failed() || (features < stated && EQUAL(dataset_->GetDriverName(), "FlatGeobuf")))
    messages.fail(where.empty() ? "could not be read to its end" : "could not be read with `where: " + where + "`");
  check_drawing_layer(drawing_layers);
  if (is_drawing_) found.shapes.slack = std::max(found.shapes.slack, rise_of_arcs(found.shapes));
  VectorData data{.shapes = std::move(found.shapes),
                  .files = files_of(path_, *dataset_),
                  .warnings = {},
                  .is_drawing = is_drawing_,
                  .table = std::move(table),
                  .columns = std::move(cells.kept)};
  warn_of_unread_system(dataset_->GetDescription(), layer_->GetSpatialRef(), data.warnings);
  return data;
}

}  // namespace strew::gdal
