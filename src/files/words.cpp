#include "src/files/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace strew::files {
namespace {

constexpr std::array<std::string_view, 4> kSpaces{"\u00A0", "\u2009", "\u202F", "\u3000"};

template <typename Number>
std::optional<Number> parse_all(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return error == std::errc() && end == std::to_address(text.end()) ? std::optional(number) : std::nullopt;
}

/// The Damerau-Levenshtein distance, ignoring case, over at most the first 64 bytes.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const std::string a = lower_case(from.substr(0, 64));
  const std::string b = lower_case(to.substr(0, 64));
  std::array<std::array<std::size_t, 65>, 3> rows{};  // The table's last three rows.
  for (std::size_t i = 0; i <= a.size(); ++i) {
    std::ranges::rotate(rows, rows.begin() + 1);
    auto& [older, last, row] = rows;
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& edits = row.at(j) = i + j;
      if (i == 0 || j == 0) continue;
      edits = std::min({last.at(j) + 1, row.at(j - 1) + 1, last.at(j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) edits = std::min(edits, older.at(j - 2) + 1);
    }
  }
  return rows[2].at(b.size());
}

/// True if at most one letter in three differs, or one word is the other cut short.
bool is_close(std::string_view word, std::string_view other) {
  const std::size_t shorter = std::min(word.size(), other.size());
  return 3 * edit_distance(word, other) <= std::max(word.size(), other.size()) ||
         (shorter >= 4 && edit_distance(word.substr(0, shorter), other.substr(0, shorter)) == 0);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string_view next_word(std::string_view& text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; };
  const auto* first = std::ranges::find_if_not(text, is_blank);
  const auto* end = std::find_if(first, text.end(), is_blank);
  text = {end, text.end()};
  return {first, end};
}

std::string_view without_padding(std::string_view text) {
  const auto shed = [&](std::string_view space) {
    if (text.starts_with(space)) text.remove_prefix(space.size());
    if (text.ends_with(space)) text.remove_suffix(space.size());
  };
  for (std::size_t before = 0; before != text.size();) {
    text = trimmed(text);
    before = text.size();
    std::ranges::for_each(kSpaces, shed);
    shed("\u200B");
  }
  return text;
}

std::string with_plain_signs(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  const auto swap = [&](std::string_view sign, char letter) {
    if (!text.starts_with(sign)) return false;
    text.remove_prefix(sign.size());
    plain += letter;
    return true;
  };
  while (!text.empty()) {
    const bool swapped = static_cast<std::uint8_t>(text[0]) >= 0x80 &&
                         (swap("\u2212", '-') || swap("\u2013", '-') || swap("\u2019", '\'') ||
                          std::ranges::any_of(kSpaces, [&](std::string_view space) { return swap(space, ' '); }));
    if (swapped) continue;
    plain += text[0];
    text.remove_prefix(1);
  }
  return plain;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(end, text.size() - 1) + 1)) {
    end = text.find(separator);
    parts.push_back(trimmed(text.substr(0, end)));
    if (text.empty()) break;
  }
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> number = parse_all<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  if (const auto whole = parse_all<std::uint64_t>(text)) return whole;
  const std::optional<double> number = parse_number(text);
  if (!number || *number < 0 || *number > 0x1p53 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  const std::size_t end = lower.find_last_of("0123456789.") + 1;
  std::string_view unit = trimmed(std::string_view(lower).substr(end));
  const std::size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  const int power = prefix == std::string_view::npos ? 0 : static_cast<int>(prefix) + 1;
  if (power > 0) unit.remove_prefix(1);
  if (!unit.empty() && unit != "b" && (unit != "ib" || power == 0)) return std::nullopt;
  const double bytes = std::ldexp(parse_number(std::string_view(lower).substr(0, end)).value_or(0), 10 * power);
  return bytes >= 1 && bytes < 0x1p63 ? std::optional(static_cast<std::uint64_t>(bytes)) : std::nullopt;
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string over_the_limit(std::uint64_t bytes) {
  const bool in_gibibytes = bytes >= 1 << 30;
  return fmt::format("over {} {}iB, which is the limit", bytes >> (in_gibibytes ? 30 : 20), in_gibibytes ? 'G' : 'M');
}

std::string describe_unknown(std::string_view kind, std::string_view word, const std::vector<std::string>& allowed) {
  if (allowed.empty()) return fmt::format("unknown {} '{}': there are none to choose from", kind, word);
  const std::string& nearest = *std::ranges::min_element(allowed, {}, [&](const std::string& other) {
    return std::pair(!is_close(word, other), edit_distance(word, other));
  });
  constexpr std::size_t kMaxListed = 60;  // More than a layer has keys.
  std::string list;
  for (std::size_t i = 0; i < std::min(allowed.size(), kMaxListed); ++i) list += (i == 0 ? "" : ", ") + allowed[i];
  if (allowed.size() > kMaxListed) list += fmt::format(" and {} more", allowed.size() - kMaxListed);
  return fmt::format("unknown {} '{}'{} Allowed: {}", kind, word,
                     is_close(word, nearest) ? "; did you mean '" + nearest + "'?" : ".", list);
}

}  // namespace strew::files
