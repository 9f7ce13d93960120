// `--watch`: runs again whenever a file that the last run used has changed.
#pragma once

#include "src/include/strew/strew.hpp"

namespace strew::cli {

/// What a watch asks of one run. A plain run has the defaults.
struct Watching {
  PathObserver on_path{};
  std::optional<ViewOptions> view{};
};

struct WatchOptions {
  std::filesystem::path scene;
  std::filesystem::path folder;
  bool quiet = false;
};

/// Calls `run` in a child process, now and after each change, until a signal ends this process. Throws at the start if
/// the scene or the folder cannot be watched.
[[noreturn]] void watch(const WatchOptions& options, const std::function<void(const Watching&)>& run);

}  // namespace strew::cli
