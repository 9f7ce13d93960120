// Part of the public API.
#pragma once

#include <stdexcept>
#include <string>

namespace strew {

/// A place in a user's file. Line 0: the file as a whole.
struct Location {
  std::string file;
  int line = 0;

  std::string describe(const std::string& cause) const {
    if (file.empty()) return cause;
    return file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + cause;
  }
};

/// Something that the user gave is wrong. `what()` reads "file:line: cause". Other failures, such as a full disk or a
/// missing GPU, are other kinds of std::runtime_error.
class [[gnu::visibility("default")]] InputError : public std::runtime_error {
 public:
  InputError(const Location& where, const std::string& cause) : std::runtime_error(where.describe(cause)) {}
};

}  // namespace strew
