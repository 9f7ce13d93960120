#pragma once

#include <array>

#include "src/files/text_lines.hpp"

namespace strew::files {

/// Reads one file's numbers as spreadsheets write them: with a decimal point or comma, marks between thousands, or a
/// typographic minus. `1,234` and `1.234` are read as decimals, and `finish` checks that the file bears this out.
class TypedNumbers {
 public:
  /// `separator` is the character between the file's fields.
  TypedNumbers(std::string file, char separator) : file_(std::move(file)), separator_(separator) {}

  /// Returns nothing unless `text` is a finite number.
  std::optional<double> read(std::string_view text, int line);

  /// Throws InputError if a number may well have meant thousands, and warns if nothing tells.
  void finish(const Warn& warn) const;

  bool has_decimal_commas() const { return marks_[kComma].sure || marks_[kComma].doubtful; }

 private:
  struct Example {
    std::string text;
    int line = 0;
  };

  /// The first numbers seen with one decimal mark: one that is surely a decimal, and one that may mean thousands.
  struct Mark {
    std::optional<Example> sure;
    std::optional<Example> doubtful;
  };

  static constexpr std::size_t kComma = 1;  // The comma's index in `marks_`; the point's is 0.

  std::string file_;
  char separator_;
  std::array<Mark, 2> marks_;
};

}  // namespace strew::files
