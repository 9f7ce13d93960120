// Splitting a row of a CSV file, and finding the header row.
#pragma once

#include <vector>

#include "src/files/text_lines.hpp"

namespace strew::files {

constexpr std::size_t kLongestRow = 16 << 20;

using Fields = std::vector<std::string>;
using NextLine = std::function<std::optional<std::string_view>()>;

/// Splits the row that starts with `line`, asking for more lines while a quote is open. Padding outside quotes is
/// dropped. Returns what is wrong with the row, if anything.
std::string split_row(std::string_view line, const NextLine& next_line, char separator, Author author, Fields& fields);

/// Gives out `lines` from the index in `next`, which it advances.
NextLine walk(const std::vector<std::string>& lines, std::size_t& next);

struct HeaderPlace {
  std::size_t line = 0;  // An index into the lines that were searched.
  char separator = ',';
};

/// Finds the first line that names all the `needed` columns, which are in lower case, or else the likeliest header.
/// Excel's `sep=;` is obeyed.
HeaderPlace find_header(const std::vector<std::string>& lines, const Fields& needed);

/// The names in a header's fields, without padding, a comment sign before them or empty ones after them.
Fields column_names(Fields fields, const Fields& needed);

}  // namespace strew::files
