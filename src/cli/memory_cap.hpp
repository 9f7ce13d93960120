// `--memory`, which is for the whole process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace strew::cli {

class MemoryCap {
 public:
  /// Takes the flag's value, if it was given. A bad value throws InputError.
  explicit MemoryCap(const std::optional<std::string>& text);

  /// The bytes left of the cap once the inputs are read: at least a quarter, or 0 if there is no cap. Warns if the cap
  /// is already exceeded.
  std::uint64_t left();

  /// Call once the work is done. `cause` is what most likely took the memory since `left`.
  void warn_if_exceeded(const char* cause);

 private:
  std::string text_;
  std::uint64_t bytes_ = 0;
  std::uint64_t reported_ = 0;  // The peak that a warning has given.
};

}  // namespace strew::cli
