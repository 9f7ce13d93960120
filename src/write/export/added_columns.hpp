#pragma once

#include <span>

#include "src/files/columns.hpp"
#include "src/files/npy.hpp"

namespace strew::exports {

/// What becomes of a field that holds neither numbers nor text.
enum class OtherTypes : std::uint8_t { kRefused, kLeftOut };

/// The scene's attributes, and the fields that a user has added to placements.npy, as further columns of a table.
class AddedColumns {
 public:
  /// A field whose name is among `taken`, which are split by commas, gets `source_` in front. A refusal is an
  /// InputError.
  AddedColumns(const files::RowFile& rows, std::string_view taken, OtherTypes other_types = OtherTypes::kRefused);

  const std::vector<Column>& columns() const { return columns_; }
  const files::AddedField& field(std::size_t column) const { return *fields_[column]; }

  /// The columns' names, each after a comma, to add to another table's `taken`.
  std::string names() const;

  /// A cell's value. NaN gives an empty cell, and text points into `scratch`.
  Value value(std::size_t column, const files::RowChunk& chunk, std::size_t row, std::string& scratch) const;

 private:
  const files::RowFile* rows_;
  std::vector<Column> columns_;
  std::vector<const files::AddedField*> fields_;  // By column.
};

}  // namespace strew::exports
