#include "src/write/export/extra_columns.hpp"

#include <charconv>

#include "host/base/csv_text.hpp"
#include "src/files/words.hpp"
#include "src/write/export/formats.hpp"

namespace strew::exports {
namespace {

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

Type type_of(std::string_view text) {
  constexpr std::size_t kSureDigits = 15;  // A longer run of digits is a code, which a double would round.
  if (text.empty() || (text.size() <= kSureDigits && parse_integer(text))) return Type::kInteger;
  const std::string_view whole = text.substr(0, text.find('.')).substr(text.starts_with('-') ? 1 : 0);
  const bool is_decimal = text.find('.') != std::string_view::npos && whole.size() <= kSureDigits &&
                          !whole.starts_with('-') && parse_integer(whole) && files::parse_number(text);
  return is_decimal ? Type::kReal : Type::kText;
}

}  // namespace

std::string csv_cell(std::string_view text) { return files::parse_number(text) ? std::string(text) : csv_field(text); }

std::size_t list_row_of(const model::Layer& layer, std::uint64_t id) {
  if (!layer.has_guests()) return id;
  const auto guest = std::ranges::lower_bound(layer.guests(), id, {}, &model::Guest::id);
  return guest != layer.guests().end() && guest->id == id ? static_cast<std::size_t>(guest - layer.guests().begin())
                                                          : SIZE_MAX;
}

const std::string& name_of_guest(const model::Layer& layer, std::size_t row) {
  const model::Extras& list = layer.extras();
  const auto column = static_cast<std::size_t>(
      list.name_column >= 0 ? list.name_column
                            : std::ranges::find(list.columns, "name", files::lower_case) - list.columns.begin());
  const bool is_named = row < list.rows.size() && column < list.rows[row].size() && !list.rows[row][column].empty();
  return is_named ? list.rows[row][column] : layer.guests()[row].name;
}

ExtraColumns::ExtraColumns(const model::Scene& scene, std::string_view taken, bool guests_only)
    : scene_(&scene), sources_(scene.layers.size()) {
  const std::vector<std::string_view> own = files::split(taken, ',');
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const model::Layer& layer = scene.layers[index];
    if (guests_only && !layer.has_guests()) continue;
    if (!guests_only && layer.has_guests()) add(index, kGuest, "guest", own);
    for (std::size_t i = 0; i < layer.extras().columns.size(); ++i) add(index, i, layer.extras().columns[i], own);
  }
  for (std::vector<std::size_t>& sources : sources_) sources.resize(columns_.size(), kAbsent);
}

void ExtraColumns::add(std::size_t layer, std::size_t source, std::string name,
                       std::span<const std::string_view> taken) {
  std::vector<std::size_t>& sources = sources_[layer];
  sources.resize(columns_.size() + 1, kAbsent);
  const auto place = [&] {
    const auto lower = [](const Column& column) { return files::lower_case(column.name); };
    return static_cast<std::size_t>(std::ranges::find(columns_, files::lower_case(name), lower) - columns_.begin());
  };
  while (std::ranges::count(taken, files::lower_case(name)) > 0 || sources[place()] != kAbsent)
    name.insert(0, "source_");
  const std::size_t column = place();
  if (column == columns_.size()) columns_.push_back({name, Type::kInteger});
  sources[column] = source;
  Type& type = columns_[column].type;
  if (source == kGuest) type = Type::kText;
  for (const std::vector<std::string>& row : scene_->layers[layer].extras().rows) {
    if (type != Type::kText && source < row.size()) type = std::max(type, type_of(row[source]));
  }
}

std::string_view ExtraColumns::text(std::size_t column, std::size_t layer, std::uint64_t id) const {
  const std::size_t source = sources_[layer][column];
  if (source == kAbsent) return {};
  const model::Layer& list = scene_->layers[layer];
  const std::size_t row = list_row_of(list, id);
  if (source == kGuest && row < list.guests().size()) return list.guests()[row].name;
  if (row < list.extras().rows.size() && source < list.extras().rows[row].size())
    return list.extras().rows[row][source];
  return {};
}

Value ExtraColumns::value(std::size_t column, std::size_t layer, std::uint64_t id) const {
  const std::string_view given = text(column, layer, id);
  if (given.empty()) return {};
  if (columns_[column].type == Type::kInteger) return parse_integer(given).value_or(0);
  if (columns_[column].type == Type::kReal) return files::parse_number(given).value_or(0);
  return given;
}

std::string ExtraColumns::header() const {
  std::string line;
  for (const Column& column : columns_) line += "," + csv_field(column.name);
  return line;
}

std::string ExtraColumns::fields(std::size_t layer, std::uint64_t id) const {
  std::string line;
  for (std::size_t column = 0; column < columns_.size(); ++column) line += "," + csv_cell(text(column, layer, id));
  return line;
}

const ExtraColumns& extra_columns_of(const Source& source, const std::string& taken) {
  std::shared_ptr<const ExtraColumns>& made = source.workspace->extra_columns[taken];
  if (made == nullptr) made = std::make_shared<const ExtraColumns>(*source.scene, taken, false);
  return *made;
}

}  // namespace strew::exports
