#include "src/files/nesting.hpp"

#include <algorithm>

#include "host/error.hpp"

namespace strew::files {
namespace {

/// The index of the quote that closes the quote at `at`.
std::size_t closing_quote(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && text[at] != quote;) at += quote == '"' && text[at] == '\\' ? 2U : 1U;
  return at;
}

}  // namespace

std::size_t check_nesting(std::string_view text, const std::string& file) {
  constexpr std::size_t kSurelyTooDeep = 8 * kDeepest;  // Brackets in YAML's unquoted text are counted too.
  std::size_t depth = 0;
  std::size_t items = 0;
  char previous = '\n';  // The last character that was not a blank.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') {
      if (std::string_view("\n[{,:-").find(previous) != std::string_view::npos) at = closing_quote(text, at);
    } else if (letter == '#') {
      if (previous == '\n' || text[at - 1] == ' ') at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (letter == ']' || letter == '}') {
      depth -= depth > 0 ? 1 : 0;
    } else if ((letter == '[' || letter == '{') && ++depth > kSurelyTooDeep) {
      throw InputError({file, 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'))}, kTooDeep);
    }
    const bool starts_item = depth > 0 ? letter == ',' || letter == '[' : letter == '-' && previous == '\n';
    items += starts_item ? 1 : 0;
    if (letter != ' ' && letter != '\t' && letter != '\r') previous = letter;
  }
  return items;
}

}  // namespace strew::files
