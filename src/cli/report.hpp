// What the command line shows.
#pragma once

#include <chrono>

#include "src/include/strew/strew.hpp"

namespace strew::cli {

/// One line on stderr that rewrites itself, and is gone when this is.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const Progress& progress);

 private:
  std::chrono::steady_clock::time_point last_shown_;
  bool shown_ = false;
};

/// To stdout.
void print_table(const Summary& summary, const std::string& folder);

/// To stderr: the warnings, and each layer's refusals and advice.
void print_warnings(const Summary& summary);

/// To stderr: the first few scenes that a batch dropped.
void print_dropped(const Summary& summary);

void print_verdict(const Verdict& verdict);
void print_probe(const Probe& probe);
void print_probe_as_json(const Probe& probe, double x, double y);
void print_info();

/// To stderr, for the exception in hand. It needs no memory.
void print_current_failure();

/// To stderr. `kept` is the folder that a run can resume from.
void print_interruption(const std::optional<std::filesystem::path>& kept);

/// Throws if anything that was printed there is lost.
void flush_stdout();

}  // namespace strew::cli
