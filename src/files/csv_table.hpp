#pragma once

#include <filesystem>

#include "src/files/csv_row.hpp"
#include "src/files/file_io.hpp"
#include "src/files/typed_numbers.hpp"

namespace strew::files {

struct TableKind {
  Fields needed;  // The required columns, in lower case, which tell the header from a title.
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

  /// The column names as the file spells them.
  const Fields& columns() const { return columns_; }

  /// Moves to the next row. Some faults show only at the end of the file, so call it until it returns false.
  bool next_row();

  Location where() const { return {file_, row_line_}; }
  const std::string& text(std::size_t column) const { return fields_[column]; }
  double number(std::size_t column);

  /// The index of the cell's text among `allowed`, with or without a spreadsheet's leading apostrophe.
  std::size_t choice(std::size_t column, std::string_view kind, const Fields& allowed) const;

  /// The column, if the table has it and this row fills it.
  std::optional<std::size_t> filled(std::optional<std::size_t> column) const {
    return column && !text(*column).empty() ? column : std::nullopt;
  }

  /// Whether any number read so far has a decimal comma.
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
  std::size_t header_width_ = 0;  // Includes any empty names at the header's end.
  Fields columns_;
  Fields header_;
  int row_line_ = 0;
  Fields fields_;
  bool was_ragged_ = false;
  std::uint64_t fields_left_out_ = 0;
  int total_line_ = 0;  // The latest row's line if that row starts with "total", or else 0.
};

}  // namespace strew::files
