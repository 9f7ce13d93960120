#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace strew::files {

/// The absolute paths that a pattern matches, in order. Only `*` is special, and it matches no hidden name.
std::vector<std::string> paths_matching(const std::filesystem::path& pattern);

}  // namespace strew::files
