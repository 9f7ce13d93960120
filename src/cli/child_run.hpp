// One run of a watch, in a process of its own. It can so be stopped at any stage, a crash does not end the watch, and
// every run starts as a plain one does: with no memory in use, and nothing cached of a file that has since changed.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "src/include/strew/strew.hpp"

namespace strew::cli {

class ChildRun {
 public:
  /// Forks, so the caller must have only one thread. The child calls `work`, and prints what that throws.
  explicit ChildRun(const std::function<void(const PathObserver&)>& work);

  /// Kills the child if it is still running, and waits for it.
  ~ChildRun();
  ChildRun(const ChildRun&) = delete;
  ChildRun& operator=(const ChildRun&) = delete;

  /// Passes on the paths that the child reports, until it ends, `deadline` comes or a signal does.
  void follow(std::chrono::steady_clock::time_point deadline, const PathObserver& on_path);

  bool has_ended() const { return process_ == 0; }

  /// Once it has ended: why it failed, or nothing if it did not.
  const std::optional<std::string>& failure() const { return failure_; }

 private:
  void take_records(const PathObserver& on_path);
  void reap();

  pid_t process_ = 0;
  int pipe_ = -1;
  std::string received_;
  bool has_verdict_ = false;
  std::optional<std::string> failure_;
};

}  // namespace strew::cli
