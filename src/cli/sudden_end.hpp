// What the command does when it cannot unwind: on Ctrl-C, SIGTERM or SIGHUP, and on an exception that nothing can
// catch.
//
// Loading a map or writing a format may not return for minutes, so nothing waits for the work. The process restarts
// its own program, which ends its threads, frees its memory and releases its locks in one step. The restarted program
// then tidies up as a later run would, with no writer to race against.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <string>

namespace strew::cli {

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP};

/// Installs the handler for each of those signals that is not being ignored.
void handle_stop_signals(void (*handler)(int));

/// Ends the process as the signal would have, or with status 1 if it is 0.
[[noreturn]] void end_by(int signal);

enum class Writing : std::uint8_t { kRun, kExport };

/// Installs the handlers. Call it once, before anything is written to the folder.
void tidy_on_sudden_end(Writing writing, const std::string& folder);

/// If a handler restarted the program, tidies up and ends the process by the original signal.
void tidy_if_restarted(int argc, char** argv);

}  // namespace strew::cli
