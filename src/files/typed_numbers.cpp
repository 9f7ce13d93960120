#include "src/files/typed_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/files/words.hpp"

namespace strew::files {
namespace {

/// True for 1,234 and 12 345 678, with one mark throughout.
bool is_in_thousands(std::string_view text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const auto lead = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  if (lead == 0 || lead > 3 || text[0] == '0' || lead == text.size() || (text.size() - lead) % 4 != 0) return false;
  for (std::size_t at = lead; at < text.size(); at += 4) {
    if (text[at] != text[lead] || !std::ranges::all_of(text.substr(at + 1, 3), is_digit)) return false;
  }
  return std::string_view(".,' ").find(text[lead]) != std::string_view::npos;
}

/// Respells a number with a decimal point and no marks between thousands. The last point or comma is the decimal mark,
/// so 52.123.456, which is what a spreadsheet makes of a foreign decimal, is still refused.
std::string respelled(const std::string& text) {
  const std::size_t mark = std::min(text.find_last_of(".,"), text.size());
  std::string whole = text.substr(0, mark);
  if (is_in_thousands(whole) && whole[whole.size() - 4] != text[mark]) std::erase(whole, char{whole[whole.size() - 4]});
  return mark == text.size() ? whole : whole + '.' + text.substr(mark + 1);
}

}  // namespace

std::optional<double> TypedNumbers::read(std::string_view text, int line) {
  std::optional<double> number = parse_number(text);
  std::string plain;
  if (!number) {
    plain = with_plain_signs(text);
    text = trimmed(plain);
    number = parse_number(respelled(std::string(text)));
  }
  const std::size_t last = text.find_last_of(".,");
  if (!number || last == std::string_view::npos) return number;
  Mark& mark = marks_.at(text[last] == ',' ? kComma : 0);
  if (mark.sure) return number;
  std::optional<Example>& example = is_in_thousands(text) ? mark.doubtful : mark.sure;
  if (!example) example = {std::string(text), line};
  return number;
}

void TypedNumbers::finish(const Warn& warn) const {
  for (const std::size_t index : {kComma, std::size_t{0}}) {
    const auto& [sure, doubtful] = marks_.at(index);
    if (sure || !doubtful) continue;
    const Location where{file_, doubtful->line};
    const std::string doubt = fmt::format("'{}' may be a decimal or mean thousands", doubtful->text);
    const Mark& other = marks_.at(1 - index);
    if (const std::optional<Example>& rival = other.sure ? other.sure : other.doubtful) {
      throw InputError(
          where, fmt::format("{}, since line {} has '{:.40}'; use one decimal mark, and none for thousands", doubt,
                             rival->line, rival->text));
    }
    // Semicolons are what a spreadsheet puts between fields where the comma is the decimal mark.
    if (index != kComma || separator_ == ';') continue;
    if (separator_ == ',') throw InputError(where, doubt + "; use a decimal point, and no mark for thousands");
    warn(where, doubt + "; it was read as a decimal");
  }
}

}  // namespace strew::files
