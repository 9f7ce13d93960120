// What the command line shows.
#pragma once

#include <chrono>

#include "src/include/strew/strew.hpp"

namespace strew::cli {

/// A line on stderr that rewrites itself. The destructor erases it.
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

/// Prints each layer's counts and the run's times to stdout.
void print_table(const Summary& summary, const std::string& folder);

/// Says on stderr that the driver will first compile the kernels for this device, if it will.
void warn_if_gpu_compiles(int device);

/// Prints the warnings, and each layer's refusals and advice, to stderr.
void print_warnings(const Summary& summary);

/// Prints the first few scenes that a batch dropped to stderr.
void print_dropped(const Summary& summary);

void print_verdict(const Verdict& verdict);
void print_probe(const Probe& probe);
void print_probe_as_json(const Probe& probe, double x, double y);
void print_info();

/// The message of the exception being handled. It lasts as long as the caller's handler.
const char* current_failure();

/// Prints the exception being handled to stderr, without allocating memory.
void print_current_failure();

/// Erases the line that a stopped run may have left on a terminal.
void clear_progress_line();

/// Says on stderr that the command was stopped. `kept` is the folder that a run can resume from.
void print_interruption(const std::optional<std::filesystem::path>& kept);

/// Throws if anything that was printed to stdout is lost.
void flush_stdout();

}  // namespace strew::cli
