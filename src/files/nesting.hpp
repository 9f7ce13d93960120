#pragma once

#include <string>
#include <string_view>

namespace strew::files {

/// Throws InputError if the brackets of a YAML or JSON text nest hundreds deep, where a parser would run out of stack
/// or read the whole text before failing. Returns a rough lower bound on the text's items, so that a huge text too can
/// be refused before parsing.
std::size_t check_nesting(std::string_view text, const std::string& file);

/// The deepest nesting that any text may have, and the message for deeper text.
constexpr std::size_t kDeepest = 64;
constexpr const char* kTooDeep = "nests more than 64 deep";

}  // namespace strew::files
