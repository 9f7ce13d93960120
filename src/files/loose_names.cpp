#include "src/files/loose_names.hpp"

#include <algorithm>
#include <array>

#include "host/base/csv_text.hpp"
#include "src/files/words.hpp"

namespace strew::files {
namespace {

std::string loose_key_of(std::string_view name) {
  const std::string plain = without_zero_decimals(with_plain_signs(without_padding(name)));
  const std::optional<std::uint64_t> number = parse_whole_number(plain);
  return number ? std::to_string(*number) : lower_case(plain);
}

}  // namespace

std::string loosely(std::string_view label) {
  const std::string key = lower_case(label);
  std::string loose;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const auto lead = static_cast<std::uint8_t>(key[i]);
    const bool is_accent = lead == 0xCC;                    // U+0300 to U+033F, which join the letter before.
    const bool is_accented = lead >= 0xC3 && lead <= 0xC5;  // U+00C0 to U+017F.
    if (is_accent && !loose.empty()) loose.pop_back();
    loose += is_accent || is_accented ? '?' : key[i];
    if (is_accent || is_accented) ++i;
  }
  return loose;
}

std::string without_zero_decimals(std::string_view text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  const std::size_t mark = text.find_first_not_of("0123456789", first);
  const std::string_view decimals = mark > first && mark < text.size() ? text.substr(mark) : "";
  const bool are_zero = decimals == ".0" || decimals == ",0" || decimals == ".00" || decimals == ",00";
  return std::string(are_zero ? text.substr(0, mark) : text);  // Three zeros may be thousands.
}

bool stands_for_no_value(std::string_view cell) {
  constexpr std::array<std::string_view, 8> kWords{"na", "n/a", "#n/a", "<na>", "nan", "none", "null", "-"};
  return std::ranges::count(kWords, lower_case(without_formula_guard(cell))) > 0;
}

std::size_t LooseNames::add(const std::string& name, std::size_t number) {
  const auto [found, is_new] = exact_.try_emplace(name, number);
  if (!is_new) return found->second;
  if (const auto [alike, is_first] = loose_.try_emplace(loose_key_of(name), number); !is_first) alike->second.reset();
  return number;
}

std::optional<std::size_t> LooseNames::find_as_spelled(std::string_view cell) const {
  for (const std::string_view name : {cell, without_formula_guard(cell)}) {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  }
  return std::nullopt;
}

std::optional<std::size_t> LooseNames::find(std::string_view cell) const {
  if (const std::optional<std::size_t> exact = find_as_spelled(cell)) return exact;
  const auto found = loose_.find(loose_key_of(without_formula_guard(cell)));
  return found != loose_.end() ? found->second : std::nullopt;
}

}  // namespace strew::files
