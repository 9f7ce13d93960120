#pragma once

#include <span>

#include "src/files/columns.hpp"
#include "src/files/npy.hpp"

namespace strew::exports {

/// The fields that a user has added to placements.npy, as further columns of a table.
class AddedColumns {
 public:
  /// A field whose name is among `taken`, which are split by commas, gets `source_` in front. Throws InputError for a
  /// field that holds neither numbers nor text.
  AddedColumns(const files::RowFile& rows, std::string_view taken);

  const std::vector<Column>& columns() const { return columns_; }

  /// The columns' names, each after a comma, to add to another table's `taken`.
  std::string names() const;

  /// A cell's value. NaN gives an empty cell, and text points into `scratch`.
  Value value(std::size_t column, const files::RowChunk& chunk, std::size_t row, std::string& scratch) const;

 private:
  const files::RowFile* rows_;
  std::vector<Column> columns_;
};

}  // namespace strew::exports
