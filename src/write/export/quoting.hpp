// Users' text, made safe for each format. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace strew::exports {

std::string as_utf8(std::string_view text);

/// Text for a library that would take a zero byte for the end. A zero byte becomes U+FFFD too.
std::string c_string(std::string_view text);

/// A quoted JSON string with no `<`, so that it cannot end an HTML script. Godot reads the same escapes.
std::string json_string(std::string_view text);

/// A quoted JSON string with all that is not ASCII escaped.
std::string ascii_json_string(std::string_view text);

/// A quoted USD string.
std::string usd_string(std::string_view text);

/// An XML element's text or attribute's value. What XML cannot hold at all becomes U+FFFD.
std::string xml_text(std::string_view text);

/// An identifier for each name: ASCII letters, digits and underscores, with no digit first. The identifiers differ from
/// each other, and from `taken`, in more than case.
std::vector<std::string> identifiers(const std::vector<std::string>& names, const std::vector<std::string>& taken = {});

}  // namespace strew::exports
