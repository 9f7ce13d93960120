#include "src/cli/watch.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <csignal>
#include <utility>

#include "host/report/manifest.hpp"
#include "src/cli/child_run.hpp"
#include "src/cli/live_view.hpp"
#include "src/cli/report.hpp"
#include "src/cli/sudden_end.hpp"
#include "src/files/words.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/folder/replacing.hpp"
#include "src/write/folder/staged_folder.hpp"

namespace strew::cli {
namespace {

namespace fs = std::filesystem;

/// Between two looks at the files. A file must also stay the same for so long before it is read.
constexpr std::chrono::milliseconds kLeastPause{100};

/// With many files, the pause is so many times as long as a look, so that watching takes little of a core.
constexpr int kPausePerLook = 10;

volatile std::sig_atomic_t stop_signal = 0;

void check_watchable(const WatchOptions& options) {
  std::error_code ignored;
  if (fs::is_other(options.scene, ignored) || fs::is_directory(options.scene, ignored))
    throw InputError({options.scene.string()}, "is not a plain file, so --watch cannot read it again");
  if (fs::equivalent(options.scene, options.folder / kSceneCopyFile, ignored)) {
    throw InputError({options.scene.string()},
                     "is the output's copy of its scene, which each run replaces; --watch needs a scene elsewhere");
  }
  output::check_replaceable(options.folder);
}

class Watch {
 public:
  Watch(const WatchOptions& options, const std::function<void(const Watching&)>& run)
      : options_(&options), run_(&run), view_(options.folder), files_(options.folder) {}

  /// Returns on a signal, with the folder that a stopped run left for `--resume`, if any.
  std::optional<fs::path> run_until_stopped() {
    while (stop_signal == 0) {
      run_once();
      wait_for_change();
    }
    return kept_;
  }

 private:
  void run_once() {
    const fs::path parent_before = output::existing_parent(options_->folder);
    follow_run(view_.begin_run());
    kept_ = was_cut_short_ || failure_ ? tidy_after_run(parent_before) : std::nullopt;
    view_.end_run(failure_.value_or(""));
    if (was_cut_short_) {
      clear_progress_line();
    } else if (!options_->quiet) {
      const std::size_t count = files_.file_count();
      fmt::print("watching {} file{}{}; Ctrl-C stops\n", files::with_commas(count), count == 1 ? "" : "s",
                 failure_ ? "" : ", to refresh " + (options_->folder / exports::kViewFile).string());
      flush_stdout();
    }
  }

  /// Starts a run and notes the paths that it uses. A change to one of them, or a signal, cuts it short.
  void follow_run(std::uint64_t edition) {
    const auto start = std::chrono::system_clock::now();
    const WatchedFiles before = std::exchange(files_, WatchedFiles(options_->folder));
    const PathObserver add = [&](const fs::path& path) { files_.add(path, before, start); };
    add(options_->scene);
    ChildRun child([&](const PathObserver& on_path) { (*run_)({on_path, ViewOptions{.edition = edition}}); });
    do {
      child.follow(std::chrono::steady_clock::now() + pause_, add);
    } while (!child.has_ended() && stop_signal == 0 && files_.changes_in(look()).empty());
    failure_ = child.failure();
    was_cut_short_ = !child.has_ended();
    if (was_cut_short_ || failure_) files_.add_unreached(before, start);
  }

  /// A fault here is the folder's, and the next run reports it.
  std::optional<fs::path> tidy_after_run(const fs::path& parent_before) const {
    try {
      return output::tidy_after_kill(options_->folder, parent_before);
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  /// Waits until some file differs from what the run saw, and then until all of them are at rest.
  void wait_for_change() {
    std::vector<fs::path> changed;
    while (stop_signal == 0) {
      WatchedFiles now = look();
      const std::vector<fs::path> latest = files_.changes_in(now);
      files_ = std::move(now);
      if (latest.empty() && (!changed.empty() || was_cut_short_)) break;
      if (changed.empty()) changed = latest;
      ::poll(nullptr, 0, static_cast<int>(pause_.count()));
    }
    if (stop_signal != 0 || options_->quiet || changed.empty()) return;
    fmt::print("\n{}{} changed\n", changed[0].lexically_proximate(fs::current_path()).string(),
               changed.size() > 1 ? " and " + files::with_commas(changed.size() - 1) + " more" : "");
  }

  WatchedFiles look() {
    const auto start = std::chrono::steady_clock::now();
    WatchedFiles now = files_.restamped();
    const auto taken = std::chrono::steady_clock::now() - start;
    pause_ = std::max(kLeastPause, std::chrono::ceil<std::chrono::milliseconds>(kPausePerLook * taken));
    return now;
  }

  const WatchOptions* options_;
  const std::function<void(const Watching&)>* run_;
  LiveView view_;
  WatchedFiles files_;
  std::chrono::milliseconds pause_ = kLeastPause;
  bool was_cut_short_ = false;
  std::optional<std::string> failure_;
  std::optional<fs::path> kept_;
};

}  // namespace

void watch(const WatchOptions& options, const std::function<void(const Watching&)>& run) {
  check_watchable(options);
  handle_stop_signals([](int signal) { stop_signal = signal; });
  print_interruption(Watch(options, run).run_until_stopped());
  end_by(stop_signal);
}

}  // namespace strew::cli
