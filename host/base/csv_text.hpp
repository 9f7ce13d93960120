#pragma once

#include <string>
#include <string_view>

namespace strew {

/// True if a spreadsheet would run a cell that starts so as a formula.
constexpr bool starts_like_formula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos;
}

/// A user's text as one CSV field that stays text: quoted where needed, and behind an apostrophe if it looks like a
/// formula.
inline std::string csv_field(std::string_view text) {
  std::string field = starts_like_formula(text) ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  const bool plain =
      field.find_first_of(",;\"\r\n\t") == std::string::npos && !text.starts_with(' ') && !text.ends_with(' ');
  return plain ? field : '"' + field + '"';
}

/// Undoes the apostrophe of `csv_field`.
constexpr std::string_view without_formula_guard(std::string_view field) {
  return field.starts_with('\'') && starts_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace strew
