#include "src/cli/child_run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "src/cli/report.hpp"
#include "src/cli/sudden_end.hpp"
#include "src/platform/process.hpp"

namespace strew::cli {
namespace {

/// A record on the pipe is one of these, then text, then a zero byte.
enum class Record : char { kPath = 'p', kSucceeded = 's', kFailed = 'f' };

[[noreturn]] void work_and_exit(const std::function<void(const PathObserver&)>& work, int pipe) {
  platform::die_with_parent();
  for (const int signal : kStopSignals) static_cast<void>(std::signal(signal, SIG_IGN));  // The parent answers them.
  const auto send = [pipe](Record kind, const char* text) {
    ::dprintf(pipe, "%c%s%c", static_cast<char>(kind), text, 0);
  };
  try {
    work([&](const std::filesystem::path& path) { send(Record::kPath, path.c_str()); });
    flush_stdout();
    send(Record::kSucceeded, "");
  } catch (...) {
    print_current_failure();
    send(Record::kFailed, current_failure());
  }
  ::_exit(0);
}

}  // namespace

ChildRun::ChildRun(const std::function<void(const PathObserver&)>& work) {
  flush_stdout();  // Or both processes would print what is buffered.
  std::array<int, 2> ends{};
  process_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a run");
  if (process_ == 0) work_and_exit(work, ends[1]);
  ::close(ends[1]);
  pipe_ = ends[0];
}

ChildRun::~ChildRun() {
  if (!has_ended()) {
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
  ::close(pipe_);
}

void ChildRun::follow(std::chrono::steady_clock::time_point deadline, const PathObserver& on_path) {
  while (!has_ended()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd ready{pipe_, POLLIN, 0};
    if (left.count() <= 0 || ::poll(&ready, 1, static_cast<int>(left.count())) <= 0) return;
    std::array<char, 4096> bytes{};
    const ssize_t got = ::read(pipe_, bytes.data(), bytes.size());
    if (got > 0) {
      received_.append(bytes.data(), static_cast<std::size_t>(got));
      take_records(on_path);
    } else {
      reap();
    }
  }
}

void ChildRun::take_records(const PathObserver& on_path) {
  for (std::size_t end = received_.find('\0'); end != std::string::npos; end = received_.find('\0')) {
    const auto kind = static_cast<Record>(received_[0]);
    const std::string text = received_.substr(1, end - 1);
    received_.erase(0, end + 1);
    if (kind == Record::kPath) on_path(text);
    if (kind == Record::kFailed) failure_ = text;
    has_verdict_ = has_verdict_ || kind != Record::kPath;
  }
}

void ChildRun::reap() {
  int status = 0;
  ::waitpid(process_, &status, 0);
  process_ = 0;
  if (has_verdict_) return;
  failure_ = WIFSIGNALED(status) ? fmt::format("the run was ended by signal {}", WTERMSIG(status)) : "the run failed";
  fmt::print(stderr, "strew: {}\n", *failure_);
}

}  // namespace strew::cli
