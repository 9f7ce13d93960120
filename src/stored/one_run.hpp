#pragma once

#include <filesystem>

#include "host/report/manifest.hpp"

namespace strew::output {

/// Returns what `read` does with an output folder. If a run replaces the folder meanwhile, what was read may be a mix
/// of the two and look damaged, so this throws the real cause.
template <typename Read>
auto reading_one_run(const std::filesystem::path& folder, Read read) {
  const auto stamp = [&] {
    std::error_code absent;
    return std::filesystem::last_write_time(folder / kManifestFile, absent);
  };
  const auto check = [&, before = stamp()] {
    if (stamp() != before) throw std::runtime_error(folder.string() + " was replaced by another run meanwhile");
  };
  auto result = [&] {
    try {
      return read();
    } catch (const std::runtime_error&) {
      check();
      throw;
    }
  }();
  check();
  return result;
}

}  // namespace strew::output
