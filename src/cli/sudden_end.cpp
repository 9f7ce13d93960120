#include "src/cli/sudden_end.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "host/report/manifest.hpp"
#include "src/cli/report.hpp"
#include "src/files/file_lock.hpp"
#include "src/platform/process.hpp"
#include "src/write/export/formats.hpp"
#include "src/write/folder/staged_folder.hpp"

namespace strew::cli {
namespace {

namespace fs = std::filesystem;

/// The restart's arguments: this flag, the signal or 0, the folder, and for a run the folder's nearest existing parent.
constexpr const char* kRestartFlag = "--tidy-after-signal";
const char* written_folder = nullptr;
const char* old_parent = nullptr;

/// The signal handler, so it makes only async-signal-safe calls.
[[noreturn]] void restart(int signal) {
  const std::array number{static_cast<char>('0' + signal / 10), static_cast<char>('0' + signal % 10), '\0'};
  ::execl(platform::kOwnProgram, "strew", kRestartFlag, number.data(), written_folder, old_parent, nullptr);
  end_by(signal);
}

/// oneTBB throws on its own threads when it cannot start more.
[[noreturn]] void on_uncaught() {
  if (!std::current_exception()) std::abort();
  static std::atomic_flag reported;
  while (reported.test_and_set()) ::pause();
  print_current_failure();
  restart(0);
}

/// Leaves the file if another export holds the folder's lock, and so is writing it.
void remove_unfinished_export(const fs::path& folder) {
  const files::FileLock lock(folder / kManifestFile);
  if (!lock.is_open() || !lock.try_lock()) return;
  std::error_code ignored;
  for (const std::string_view name : {exports::kUnfinishedFile, exports::kScratchFolder})
    fs::remove_all(folder / name, ignored);
}

}  // namespace

void end_by(int signal) {
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  // A shell stops a script only if the command died of the signal.
  if (signal != 0 && std::signal(signal, SIG_DFL) != SIG_ERR && pthread_sigmask(SIG_UNBLOCK, &own, nullptr) == 0)
    static_cast<void>(std::raise(signal));
  ::_exit(1);
}

void handle_stop_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) sigaddset(&action.sa_mask, signal);  // Blocked until the handler is done.
  for (const int signal : kStopSignals) {
    struct sigaction before{};
    if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void tidy_on_sudden_end(Writing writing, const std::string& folder) {
  written_folder = ::strdup(folder.c_str());
  if (writing == Writing::kRun) old_parent = ::strdup(output::existing_parent(folder).c_str());
  handle_stop_signals(restart);
  std::set_terminate(on_uncaught);
}

void tidy_if_restarted(int argc, char** argv) {
  if (argc < 4 || std::string_view(argv[1]) != kRestartFlag) return;
  const int signal = std::stoi(argv[2]);
  if (argc == 4) remove_unfinished_export(argv[3]);
  const std::optional<fs::path> kept = argc > 4 ? output::tidy_after_kill(argv[3], argv[4]) : std::nullopt;
  if (signal != 0 || kept) print_interruption(kept);
  end_by(signal);
}

}  // namespace strew::cli
