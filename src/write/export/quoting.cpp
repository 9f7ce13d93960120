#include "src/write/export/quoting.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "src/files/encoding.hpp"
#include "src/files/words.hpp"

namespace strew::exports {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }

template <typename Escape>
std::string quoted(std::string_view text, Escape escape) {
  std::string result = "\"";
  for (const char letter : as_utf8(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    if (is_control(letter) || letter == '<') {
      result += escape(letter);
    } else {
      result += letter;
    }
  }
  return result + '"';
}

}  // namespace

std::string as_utf8(std::string_view text) {
  if (files::is_utf8(text)) return std::string(text);
  // Bad bytes are replaced as in the stored scene, so that a later export equals the run's own.
  using Json = nlohmann::json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
}

std::string c_string(std::string_view text) {
  std::string result = as_utf8(text);
  for (std::size_t at = 0; (at = result.find('\0', at)) != std::string::npos;) result.replace(at, 1, kReplacement);
  return result;
}

std::string json_string(std::string_view text) {
  return quoted(text, [](char letter) { return fmt::format("\\u{:04x}", int{letter}); });
}

std::string ascii_json_string(std::string_view text) { return nlohmann::json(as_utf8(text)).dump(-1, ' ', true); }

std::string usd_string(std::string_view text) {
  // Octal, because older readers let a hexadecimal escape swallow the letters after it.
  return quoted(c_string(text), [](char letter) { return letter == '<' ? "<" : fmt::format("\\{:03o}", int{letter}); });
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char letter : as_utf8(text)) {
    if (std::string_view("<>&\"'\t\n\r").find(letter) != std::string_view::npos) {
      result += fmt::format("&#{};", int{letter});
    } else if (is_control(letter)) {
      result += kReplacement;
    } else {
      result += letter;
    }
    if (result.ends_with("\xEF\xBF\xBE") || result.ends_with("\xEF\xBF\xBF")) result.back() = kReplacement.back();
  }
  return result;
}

std::vector<std::string> identifiers(const std::vector<std::string>& names, const std::vector<std::string>& taken) {
  constexpr std::size_t kLongest = 100;  // Unreal's names end at 1023 letters, and Blender's sooner.
  std::set<std::string> used;
  for (const std::string& name : taken) used.insert(files::lower_case(name));
  std::vector<std::string> result;
  for (const std::string& name : names) {
    std::string stem = name.empty() || is_digit(name[0]) ? "_" : "";
    for (const char letter : as_utf8(name).substr(0, kLongest))
      stem += is_letter(letter) || is_digit(letter) ? letter : '_';
    std::string identifier = stem;
    for (int n = 2; !used.insert(files::lower_case(identifier)).second; ++n) identifier = fmt::format("{}v{}", stem, n);
    result.push_back(identifier);
  }
  return result;
}

}  // namespace strew::exports
