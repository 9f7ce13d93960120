#include "src/document/yaml_text.hpp"

#include <fmt/format.h>

#include <charconv>

#include "src/files/words.hpp"

namespace strew::scene {
namespace {

/// JSON writes a character beyond 16 bits as a surrogate pair, which yaml-cpp refuses. Each pair becomes one \U escape.
std::string join_surrogates(std::string text) {
  if (!files::trimmed(text).starts_with('{')) return text;
  const auto half_at = [&](std::size_t at, unsigned first) {
    unsigned code = 0;
    if (at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0)
      std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code - first;
  };
  std::string joined;
  std::size_t copied = 0;
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned high = half_at(at, 0xD800);
    const unsigned low = half_at(at + 6, 0xDC00);
    if (high >= 0x400 || low >= 0x400) continue;
    joined.append(text, copied, at - copied) += fmt::format("\\U{:08x}", 0x10000 + (high << 10) + low);
    copied = at + 12;
  }
  return copied == 0 ? std::move(text) : joined.append(text, copied);
}

/// Text that is copied from a web page has no-break spaces for its indents and gaps, which become plain spaces.
/// No-break spaces inside a word or double quotes stay, since a file's name may have one.
std::string with_plain_gaps(std::string text) {
  constexpr std::string_view kNoBreak = "\u00A0";
  if (text.find(kNoBreak) == std::string::npos) return text;
  const auto among = [](std::string_view letters, char letter) { return letters.find(letter) != std::string::npos; };
  std::string plain;
  bool quoted = false;
  for (std::string_view rest = text; !rest.empty();) {
    if (!quoted && rest.starts_with(kNoBreak)) {
      std::size_t count = 0;
      for (; rest.starts_with(kNoBreak); ++count) rest.remove_prefix(kNoBreak.size());
      const bool is_gap =
          plain.empty() || rest.empty() || among("\n :,-[]{}\"", plain.back()) || among("\n :,#]}", rest[0]);
      while (count-- > 0) plain += is_gap ? " " : kNoBreak;
      continue;
    }
    quoted = rest[0] != '\n' && quoted != (rest[0] == '"');
    const std::string_view step = rest.substr(0, quoted && rest[0] == '\\' ? 2 : 1);
    plain += step;
    rest.remove_prefix(step.size());
  }
  return plain;
}

/// True for a line such as `count:10` or `- name:trees`.
bool lacks_space_after_colon(std::string_view line) {
  if (line.starts_with("- ")) line = files::trimmed(line.substr(2));
  const std::size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
  return end > 0 && end < line.size() - 1 && line[end] == ':' && line[end + 1] != ' ' && line[end + 1] != '\t';
}

}  // namespace

std::string for_yaml_parser(std::string text) { return join_surrogates(with_plain_gaps(std::move(text))); }

void explain_fault(std::string_view text, const Location& where) {
  const bool is_json = files::trimmed(text).starts_with('{');
  for (int number = 1; number <= where.line + 1 && !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string_view content = files::trimmed(line);
    if (number + 2 < where.line || content.empty()) continue;
    const auto fail = [&](const char* cause) {
      throw InputError({where.file, number}, std::string("is not valid YAML: ") + cause);
    };
    if (content.starts_with("//")) fail("a comment starts with #, not //");
    if (content.starts_with("```")) fail("remove the ``` lines");
    if (lacks_space_after_colon(content)) fail("put a space after the colon");
    if (!is_json && line[line.find_first_not_of(' ')] == '\t') fail("indent with spaces, not tabs");
  }
}

}  // namespace strew::scene
