#include "src/read/scene/list_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace strew::scene {

ListRows::ListRows(const Value& name, const Reading& reading)
    : file_(name.text()),
      list_(given_as(name, reading.given->lists, "a list")),
      names_(files::names_of(list_.columns)) {
  StreamDigest digest;
  for (const ListColumn& column : list_.columns) {
    digest.add(column.name + '\0');
    digest.add(bytes_of(column.numbers));
    for (const std::string& cell : column.texts) digest.add(cell + '\0');
  }
  reading.provenance->note_digest(name.path(), digest.finish());
}

ListRows::ListRows(gdal::VectorData data, std::string file)
    : file_(std::move(file)),
      list_{{{"x"}, {"y"}}, data.shapes.points.size()},
      names_{"x", "y"},
      features_(std::move(data.table.features)) {
  for (const model::Point point : data.shapes.points) {
    list_.columns[0].numbers.push_back(point.x);
    list_.columns[1].numbers.push_back(point.y);
  }
  for (std::size_t i = 0; i < data.table.columns.size(); ++i) {
    // Some formats have a fixed list of fields, most of them empty.
    if (std::ranges::all_of(data.table.rows, [&](const auto& row) { return row[i].empty(); })) continue;
    const std::string& name = data.table.columns[i];
    names_.push_back((find_column(files::lower_case(name)) ? "source_" : "") + name);
    ListColumn& column = list_.columns.emplace_back(ListColumn{names_.back()});
    for (std::vector<std::string>& row : data.table.rows) column.texts.push_back(std::move(row[i]));
  }
}

std::optional<std::size_t> ListRows::find_column(std::string_view name) const {
  const auto found = std::ranges::find(names_, name, files::lower_case);
  return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
}

std::size_t ListRows::column(std::string_view name) const {
  if (const std::optional<std::size_t> found = find_column(name)) return *found;
  throw InputError({file_}, fmt::format("has no column '{}'; its columns are: {}", name, fmt::join(names_, ", ")));
}

Location ListRows::where() const {
  if (features_.empty()) return {file_, static_cast<int>(row_ + 1)};
  return {fmt::format("{}, feature {}", file_, features_[row_])};
}

std::string ListRows::text(std::size_t column) const {
  const ListColumn& cells = list_.columns[column];
  if (cells.numbers.empty()) return cells.texts[row_];
  return std::isnan(cells.numbers[row_]) ? "" : fmt::to_string(cells.numbers[row_]);
}

double ListRows::number(std::size_t column) const {
  if (!list_.columns[column].numbers.empty()) return list_.columns[column].numbers[row_];
  if (const std::optional<double> number = files::parse_number(files::trimmed(text(column)))) return *number;
  throw InputError(where(), fmt::format("{} must be a finite number, not '{:.60}'", names_[column], text(column)));
}

std::size_t ListRows::choice(std::size_t column, std::string_view kind, const std::vector<std::string>& allowed) const {
  const std::string word = text(column);
  const auto found = std::ranges::find(allowed, files::trimmed(word));
  if (found == allowed.end()) throw InputError(where(), files::describe_unknown(kind, word, allowed));
  return static_cast<std::size_t>(found - allowed.begin());
}

std::optional<std::size_t> ListRows::filled(std::optional<std::size_t> column) const {
  if (!column) return std::nullopt;
  const ListColumn& cells = list_.columns[*column];
  const bool is_empty = cells.numbers.empty() ? cells.texts[row_].empty() : std::isnan(cells.numbers[row_]);
  return is_empty ? std::nullopt : column;
}

}  // namespace strew::scene
