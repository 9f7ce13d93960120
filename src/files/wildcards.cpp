#include "src/files/wildcards.hpp"

#include <glob.h>

#include <algorithm>

namespace strew::files {

std::vector<std::string> paths_matching(const std::filesystem::path& pattern) {
  std::string escaped;
  for (const char letter : std::filesystem::absolute(pattern).string())
    escaped += (letter == '?' || letter == '[' || letter == '\\' ? "\\" : "") + std::string(1, letter);
  glob_t found{};
  ::glob(escaped.c_str(), GLOB_NOSORT, nullptr, &found);  // NOLINT(concurrency-mt-unsafe): only with GLOB_TILDE.
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace strew::files
