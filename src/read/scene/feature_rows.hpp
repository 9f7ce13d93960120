#pragma once

#include <fmt/format.h>

#include "src/files/words.hpp"
#include "src/modules/gdal/reader.hpp"

namespace strew::scene {

/// The points of a map file as a table, read as a CsvTable is. Its first columns are `x` and `y`.
class FeatureRows {
 public:
  /// `file` names it in errors.
  FeatureRows(gdal::VectorData data, std::string file)
      : file_(std::move(file)), points_(std::move(data.shapes.points)), table_(std::move(data.table)) {
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      // Some formats have a fixed list of fields, most of them empty.
      if (std::ranges::all_of(table_.rows, [&](const auto& row) { return row[i].empty(); })) continue;
      columns_.push_back((find_column(files::lower_case(table_.columns[i])) ? "source_" : "") + table_.columns[i]);
      fields_.push_back(i);
    }
  }

  const std::vector<std::string>& columns() const { return columns_; }

  std::optional<std::size_t> find_column(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name, files::lower_case);
    return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
  }

  std::size_t column(std::string_view name) const { return find_column(name).value_or(0); }
  bool next_row() { return ++row_ < points_.size(); }
  Location where() const { return {fmt::format("{}, feature {}", file_, table_.features[row_])}; }

  /// Not of `x` or `y`.
  const std::string& text(std::size_t column) const { return table_.rows[row_][fields_[column]]; }

  double number(std::size_t column) const {
    if (column < 2) return column == 0 ? points_[row_].x : points_[row_].y;
    if (const std::optional<double> number = files::parse_number(files::trimmed(text(column)))) return *number;
    throw InputError(where(), fmt::format("{} must be a finite number, not '{:.60}'", columns_[column], text(column)));
  }

  std::size_t choice(std::size_t column, std::string_view kind, const std::vector<std::string>& allowed) const {
    const auto found = std::ranges::find(allowed, files::trimmed(text(column)));
    if (found == allowed.end()) throw InputError(where(), files::describe_unknown(kind, text(column), allowed));
    return static_cast<std::size_t>(found - allowed.begin());
  }

  std::optional<std::size_t> filled(std::optional<std::size_t> column) const {
    return column && !text(*column).empty() ? column : std::nullopt;
  }

 private:
  std::string file_;
  model::Ring points_;
  gdal::FeatureTable table_;
  std::vector<std::string> columns_{"x", "y"};
  std::vector<std::size_t> fields_{0, 0};  // By column, its place in the table's rows.
  std::size_t row_ = ~std::size_t{0};
};

}  // namespace strew::scene
