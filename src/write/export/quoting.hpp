// Users' text, made safe for each format. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace strew::exports {

std::string as_utf8(std::string_view text);

/// For a library that would take a zero byte for the end. That becomes U+FFFD too.
std::string c_string(std::string_view text);

/// With its quotes. It holds no `<`, so it cannot end an HTML script. Godot reads the same escapes.
std::string json_string(std::string_view text);

/// With its quotes, and all that is not ASCII escaped.
std::string ascii_json_string(std::string_view text);

/// With its quotes.
std::string usd_string(std::string_view text);

/// For an element's text or an attribute's value. What XML cannot hold at all becomes U+FFFD.
std::string xml_text(std::string_view text);

/// For each name, ASCII letters, digits and underscores, with no digit first. They differ from each other, and from
/// those `taken`, in more than case.
std::vector<std::string> identifiers(const std::vector<std::string>& names, const std::vector<std::string>& taken = {});

}  // namespace strew::exports
