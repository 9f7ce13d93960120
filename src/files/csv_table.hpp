#pragma once

#include <filesystem>

#include "src/files/csv_row.hpp"
#include "src/files/file_io.hpp"
#include "src/files/typed_numbers.hpp"

namespace strew::files {

struct TableKind {
  Fields needed;  // Columns, in lower case. They tell the header from a title.
  std::uint64_t max_bytes = std::uint64_t{4} << 30;
  Author author = Author::kUser;
};

/// Reads a CSV file a row at a time, as docs/scene.md describes it. Faults throw InputError with the line.
class CsvTable {
 public:
  CsvTable(const std::filesystem::path& path, const Location& named_at, const TableKind& kind, Warn warn);

  /// `name` is in lower case.
  std::optional<std::size_t> find_column(std::string_view name) const;
  std::size_t column(std::string_view name) const;

  /// As the file spells them.
  const Fields& columns() const { return columns_; }

  /// Some faults show only at the end, so read until this is false.
  bool next_row();

  Location where() const { return {file_, row_line_}; }
  const std::string& text(std::size_t column) const { return fields_[column]; }
  double number(std::size_t column);

  /// The index of its text among `allowed`, with or without a spreadsheet's apostrophe.
  std::size_t choice(std::size_t column, std::string_view kind, const Fields& allowed) const;

  /// The column, if the table has it and this row fills it.
  std::optional<std::size_t> filled(std::optional<std::size_t> column) const {
    return column && !text(*column).empty() ? column : std::nullopt;
  }

  /// Of the numbers that were asked for.
  bool has_decimal_commas() const { return numbers_.has_decimal_commas(); }

 private:
  void read_head();
  void check_title(const Fields& needed) const;
  bool read_fields();
  void fit_to_header(std::size_t given);

  std::string file_;
  Warn warn_;
  Author author_;
  InputStream stream_;
  TextLines lines_;
  std::vector<std::string> head_;  // The lines among which the header is sought.
  int head_line_ = 0;
  std::size_t next_in_head_ = 0;
  HeaderPlace place_;
  TypedNumbers numbers_;
  int header_line_ = 0;
  std::size_t header_width_ = 0;  // With any empty names at its end.
  Fields columns_;
  Fields header_;
  int row_line_ = 0;
  Fields fields_;
  bool was_ragged_ = false;
  std::uint64_t fields_left_out_ = 0;
  int total_line_ = 0;  // The latest row's, if it starts with "total".
};

}  // namespace strew::files
