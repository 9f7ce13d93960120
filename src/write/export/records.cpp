#include "src/write/export/records.hpp"

#include <fmt/compile.h>

#include "host/model/footprint.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

std::vector<Column> own_columns(const Source& source) {
  std::vector<Column> columns;
  const auto add = [&](Type type, std::initializer_list<const char*> names) {
    for (const char* name : names) columns.push_back({name, type});
  };
  add(Type::kInteger, {"id"});
  add(Type::kText, {"layer", "asset"});
  add(Type::kReal, {"x", "y", "z", "qx", "qy", "qz", "qw", "scale"});
  add(Type::kInteger, {"attempt"});
  add(Type::kReal, {"relaxed"});
  add(Type::kText, {"surface"});
  add(Type::kReal, {"clearance"});
  add(Type::kInteger, {"tags", "parent"});
  add(Type::kReal, {"yaw"});
  add(Type::kText, {"dominant"});
  if (source.rows->has_scenes()) add(Type::kInteger, {"scene"});
  if (has_models(*source.scene)) add(Type::kText, {"model", "class"});
  return columns;
}

std::string taken_by(const std::vector<Column>& columns) {
  std::string names = "fid,geom";  // The columns that every GeoPackage has.
  for (const Column& column : columns) names += "," + column.name;
  return names;
}

Value text_or_none(std::string_view text) { return text.empty() ? Value() : text; }

}  // namespace

bool has_models(const model::Scene& scene) {
  return std::ranges::any_of(
      scene.assets, [](const model::Asset& asset) { return !asset.model.empty() || !asset.class_name.empty(); });
}

Records::Records(const Source& source, const std::string& reserved)
    : scene_(source.scene),
      has_models_(has_models(*scene_)),
      columns_(own_columns(source)),
      added_(*source.rows, taken_by(columns_) + reserved),
      extras_(extra_columns_of(source, taken_by(columns_) + reserved + added_.names())),
      derived_(&derived_columns_of(source, names_in(extras_.columns()) + added_.names())),
      surfaces_(model::records_of(scene_->surfaces)) {
  columns_.insert(columns_.end(), extras_.columns().begin(), extras_.columns().end());
  columns_.insert(columns_.end(), added_.columns().begin(), added_.columns().end());
  columns_.insert(columns_.end(), derived_->columns().begin(), derived_->columns().end());
  for (const Column& column : columns_) keys_.push_back((keys_.empty() ? "{" : ",") + json_string(column.name) + ":");
}

std::vector<Value> Records::values(const files::RowChunk& chunk, std::size_t i,
                                   std::vector<std::string>& scratch) const {
  const Row& row = chunk.rows[i];
  const model::Asset& asset = asset_in(*scene_, asset_number_of(row));
  const auto wide = [](float value) { return static_cast<double>(value); };
  std::vector<Value> values;
  values.reserve(columns_.size());
  values.insert(values.end(), {+row.id, scene_->layers[row.layer].name, text_or_none(asset.name)});
  values.insert(values.end(), {+row.x, +row.y, +row.z, wide(row.qx), wide(row.qy), wide(row.qz), wide(row.qw)});
  values.insert(values.end(), {wide(row.scale), std::int64_t{row.attempt}, wide(row.relaxed)});
  values.insert(values.end(), {surfaces_[static_cast<std::size_t>(row.surface)].name, wide(row.clearance)});
  values.insert(values.end(), {std::int64_t{row.tags}, +row.parent, model::yaw_of(model::attitude_of(*scene_, row))});
  values.push_back(text_or_none(model::dominant_tag(row.tags)));
  if (!chunk.scenes.empty()) values.emplace_back(chunk.scenes[i]);
  if (has_models_) values.insert(values.end(), {text_or_none(asset.model), text_or_none(asset.class_name)});
  for (std::size_t column = 0; column < extras_.columns().size(); ++column)
    values.push_back(extras_.value(column, row.layer, row.id));
  scratch.resize(added_.columns().size());
  for (std::size_t column = 0; column < scratch.size(); ++column)
    values.push_back(added_.value(column, chunk, i, scratch[column]));
  for (std::size_t column = 0; column < derived_->columns().size(); ++column)
    values.push_back(derived_->value(column, row));
  return values;
}

void Records::print_open_json(Text& text, const files::RowChunk& chunk, std::size_t i) const {
  auto key = keys_.begin();
  std::vector<std::string> scratch;
  for (const Value& value : values(chunk, i, scratch)) {
    text.append(*key++);
    exports::print_json(text, value);
  }
}

void print_json(Text& text, const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) {
    const std::size_t start = text.size();
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), *real);
    // Readers type a column by its first values, so a whole number must not look like an integer.
    if (std::string_view(text.data(), text.size()).find_first_of(".e", start) == std::string_view::npos)
      text.append(std::string_view(".0"));
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), *integer);
  } else if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), *natural);
  } else if (const auto* words = std::get_if<std::string_view>(&value)) {
    text.append(json_string(*words));
  } else {
    text.append(std::string_view("null"));
  }
}

}  // namespace strew::exports
