// Names in a table's cells, which people retype and programs respell.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace strew::files {

/// Without what people overlook when they mean the same: letter case, and how an accented letter is written.
std::string loosely(std::string_view label);

/// "2" for "2.0" or "2,00", as a column with empty cells is written by pandas. Any other text as it is.
std::string without_zero_decimals(std::string_view text);

/// True for what R, pandas, databases and spreadsheets write in an empty cell, such as NA.
bool stands_for_no_value(std::string_view cell);

/// Finds a name as it is spelled; or else the only one that differs from it just in letter case, in typographic signs
/// or in how a whole number is written.
class LooseNames {
 public:
  /// Returns the number that the name has, which is `number` unless it was added before.
  std::size_t add(const std::string& name, std::size_t number);

  /// The cell may have a spreadsheet's leading apostrophe.
  std::optional<std::size_t> find(std::string_view cell) const;
  std::optional<std::size_t> find_as_spelled(std::string_view cell) const;

 private:
  std::map<std::string, std::size_t, std::less<>> exact_;
  std::map<std::string, std::optional<std::size_t>> loose_;  // Nothing where several names are alike.
};

}  // namespace strew::files
