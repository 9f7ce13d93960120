#pragma once

#include <string>
#include <string_view>

namespace strew::files {

/// Throws InputError if the brackets of a YAML or JSON text lie hundreds deep. Libraries would run out of stack on it,
/// or read to its end before they said so. Returns about how many items it has at least, for the same reason.
std::size_t check_nesting(std::string_view text, const std::string& file);

/// What is said of any text that nests too deep, and the depth.
constexpr std::size_t kDeepest = 64;
constexpr const char* kTooDeep = "nests more than 64 deep";

}  // namespace strew::files
