#include "src/read/shapes/features.hpp"

#include <fmt/format.h>

#include "src/read/common/amounts.hpp"

namespace strew::scene {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

Value attribute_of(const Value& map) {
  const std::optional<Value> attribute = map.find("attribute");
  if (!attribute) map.fail("needs an `attribute`");
  return *attribute;
}

/// A map's booleans are 0 and 1.
std::optional<double> key_as_number(const std::string& key) {
  const std::string word = files::lower_case(key);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  return files::parse_number(key);
}

/// The column of that very name, or else of that name in another case.
const std::vector<std::string>* cells_named(const std::string& name, const ShapeSource& source) {
  if (const auto exact = source.cells.find(name); exact != source.cells.end()) return &exact->second;
  for (const auto& [other, cells] : source.cells) {
    if (files::lower_case(other) == files::lower_case(name)) return &cells;
  }
  return nullptr;
}

}  // namespace

Shapes shapes_of(model::Region region, ShapeSource source) {
  source.polygons = region.polygons.size();
  source.capsules = region.capsules.size();
  source.slack = region.slack;
  return {std::move(region), {std::make_shared<const ShapeSource>(std::move(source))}};
}

ColumnReader::ColumnReader(const Value& map, const keys::Number& limits, const Reading& reading)
    : attribute_(attribute_of(map)), limits_(limits), reading_(&reading) {
  const std::optional<Value> values = map.find("values");
  if (!values) return;
  has_values_ = true;
  if (values->entries().empty()) values->fail("is empty; give it {text: number}, or leave it out");
  for (const Value& entry : values->entries()) {
    by_text_.emplace(entry.key(), translations_.size());
    if (const std::optional<double> key = key_as_number(entry.key())) by_number_.emplace(*key, translations_.size());
    translations_.push_back({entry, read_amount(entry, limits, reading)});
  }
}

double ColumnReader::number_of(const std::string& cell, std::size_t feature, const ShapeSource& source) {
  const std::string_view text = files::trimmed(cell);
  const auto translated = [&](std::size_t index) {
    translations_[index].is_used = true;
    return translations_[index].number;
  };
  if (const auto found = by_text_.find(text); found != by_text_.end()) return translated(found->second);
  if (text.empty()) return kNoValue;
  const std::optional<double> number = parse_amount(text, *reading_);
  if (has_values_) {
    const auto found = number ? by_number_.find(*number) : by_number_.end();
    return found != by_number_.end() ? translated(found->second) : kNoValue;
  }
  if (number && *number >= limits_.min && *number <= limits_.max) return *number;
  const std::string cause = number ? fmt::format("it must be from {} to {}", limits_.min, limits_.max)
                                   : "that is no number, so translate the column with `values: {text: number}`";
  throw InputError(attribute_.where(), fmt::format("feature {} of {} has '{:.60}' as its '{}'; {}", feature + 1,
                                                   source.name, cell, attribute_.text(), cause));
}

std::optional<std::vector<double>> ColumnReader::numbers_in(const ShapeSource& source) {
  const std::vector<std::string>* cells = cells_named(attribute_.text(), source);
  if (cells == nullptr) {
    for (const std::string& column : source.columns) {
      if (!column.empty() && std::ranges::count(known_, column) == 0) known_.push_back(column);
    }
    return std::nullopt;
  }
  is_found_ = true;
  std::vector<double> numbers(cells->size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = number_of((*cells)[i], i, source);
  return numbers;
}

std::vector<model::Feature> ColumnReader::features_of(const Shapes& shapes) {
  std::vector<model::Feature> features;
  auto polygon = shapes.region.polygons.begin();
  auto capsule = shapes.region.capsules.begin();
  for (const std::shared_ptr<const ShapeSource>& source : shapes.sources) {
    const std::optional<std::vector<double>> numbers = numbers_in(*source);
    const std::size_t first = features.size();
    for (const double number : numbers.value_or(std::vector{kNoValue}))
      features.push_back({{{}, {}, source->slack}, number});
    for (std::size_t i = 0; i < source->polygons; ++i)
      features[first + (numbers ? source->of_polygons[i] : 0)].region.polygons.push_back(*polygon++);
    for (std::size_t i = 0; i < source->capsules; ++i)
      features[first + (numbers ? source->of_capsules[i] : 0)].region.capsules.push_back(*capsule++);
  }
  std::erase_if(features, [](const model::Feature& feature) { return feature.region.empty(); });
  return features;
}

void ColumnReader::finish() const {
  if (!is_found_) throw InputError(attribute_.where(), files::describe_unknown("column", attribute_.text(), known_));
  std::vector<const Value*> unused;
  for (const Translation& one : translations_) {
    if (!one.is_used) unused.push_back(&one.entry);
  }
  if (unused.empty()) return;
  constexpr std::size_t kMaxListed = 10;
  std::string list;
  for (std::size_t i = 0; i < std::min(unused.size(), kMaxListed); ++i)
    list += fmt::format("{}'{:.60}'", i == 0 ? "" : ", ", unused[i]->key());
  if (unused.size() > kMaxListed) list += fmt::format(" and {} more", unused.size() - kMaxListed);
  reading_->provenance->warn(unused[0]->where_key(),
                             fmt::format("`values` has {}, which no feature has as its '{}'", list, attribute_.text()));
}

}  // namespace strew::scene
