// What the command does when it cannot unwind: on Ctrl-C, SIGTERM or SIGHUP, and on an exception that nothing can
// catch.
//
// Loading a map or writing a format may not return for minutes, so nothing waits for the work. The process starts its
// own program afresh, which ends its threads and locks in one step, and that tidies up as a later run would.
#pragma once

#include <cstdint>
#include <string>

namespace strew::cli {

enum class Writing : std::uint8_t { kRun, kExport };

/// Call it once, before anything is written to the folder.
void tidy_on_sudden_end(Writing writing, const std::string& folder);

/// Does not return if the program was started afresh for that.
void tidy_if_restarted(int argc, char** argv);

}  // namespace strew::cli
