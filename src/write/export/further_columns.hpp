#pragma once

#include "src/write/export/added_columns.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

/// All that a row has beyond `Row`: the columns of point and guest lists, and then the fields that placements.npy has
/// gained, which are the scene's attributes and whatever a user has added.
class FurtherColumns {
 public:
  /// A column whose name is among `taken`, which are split by commas, gets `source_` in front.
  FurtherColumns(const Source& source, std::string_view taken, OtherTypes other_types = OtherTypes::kLeftOut);

  const std::vector<Column>& columns() const { return columns_; }
  bool is_listed(std::size_t column) const { return column < lists_.columns().size(); }
  bool is_float32(std::size_t column) const;

  /// The columns that say anything about these rows.
  std::vector<std::size_t> used_by(const RowSet& set) const;

  /// The float32 columns that have a number in each of these rows, as their layer's attributes do.
  std::vector<std::size_t> attributes_of(const RowSet& set) const;

  /// Text may point into `scratch`.
  Value value(std::size_t column, const files::RowChunk& chunk, std::size_t i, std::string& scratch) const;

  /// NaN for an empty cell, or for text.
  double number(std::size_t column, const files::RowChunk& chunk, std::size_t i) const;

  /// A list's cell as it was given. A field's number has no exponent.
  std::string text(std::size_t column, const files::RowChunk& chunk, std::size_t i) const;

  /// Prints some columns of a row set as a JSON object of lists.
  void print_json(TextFile& file, std::span<const std::size_t> columns, const RowSet& set) const;

 private:
  /// By column, the number of rows that have a value in it. Lists' columns are not counted.
  std::vector<std::uint64_t> count_values(const RowSet& set) const;

  AddedColumns added_;
  ExtraColumns lists_;
  std::vector<Column> columns_;
};

}  // namespace strew::exports
