#pragma once

#include <span>

#include "src/files/columns.hpp"
#include "src/files/npy.hpp"

namespace strew::exports {

/// The fields that a user has added to placements.npy, as further columns of a table.
class AddedColumns {
 public:
  /// One that has a name among `taken`, which are split by commas, gets `source_` in front. Throws InputError for one
  /// that holds neither numbers nor text.
  AddedColumns(const files::RowFile& rows, std::string_view taken);

  const std::vector<Column>& columns() const { return columns_; }

  /// For the next table's `taken`, each after a comma.
  std::string names() const;

  /// NaN is no value. Text lies in `scratch`.
  Value value(std::size_t column, const files::RowChunk& chunk, std::size_t row, std::string& scratch) const;

 private:
  const files::RowFile* rows_;
  std::vector<Column> columns_;
};

}  // namespace strew::exports
