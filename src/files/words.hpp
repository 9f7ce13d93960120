// Words and numbers as people type and read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strew::files {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Takes the first word off the front of `text`. Returns an empty word at the end.
std::string_view next_word(std::string_view& text);

/// Trims blanks, no-break spaces and zero-width spaces.
std::string_view without_padding(std::string_view text);

/// Replaces typographic minus signs, apostrophes and spaces by ASCII's.
std::string with_plain_signs(std::string_view text);

/// The trimmed parts between separators. There is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Parses a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// Parses a whole number from 0 up, which may be spelled 1e6 or 12.0.
std::optional<std::uint64_t> parse_whole_number(std::string_view text);

/// Parses a size of at least one byte: 4096, 256M, 2G or 1.5GiB. K, M, G and T are powers of 1024, in any case, with or
/// without B or iB.
std::optional<std::uint64_t> parse_size(std::string_view text);

/// A number as text, such as 1,234,567.
std::string with_commas(std::uint64_t number);

/// "over 64 MiB, which is the limit", for whole mebibytes.
std::string over_the_limit(std::uint64_t bytes);

template <typename List>
std::vector<std::string> names_of(const List& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const auto& item : list) names.emplace_back(item.name);
  return names;
}

/// "unknown KIND 'word'", with the nearest of the allowed words and a list of them.
std::string describe_unknown(std::string_view kind, std::string_view word, const std::vector<std::string>& allowed);

}  // namespace strew::files
