#pragma once

#include <filesystem>
#include <utility>

namespace strew::files {

/// An exclusive `flock` on a file or folder. The lock follows a rename, and ends with this object or its process. On a
/// file system without locks, locking always succeeds.
class FileLock {
 public:
  FileLock() = default;

  /// Opens `path` without locking it. If that fails, `errno` has the cause.
  explicit FileLock(const std::filesystem::path& path);
  ~FileLock();
  FileLock(FileLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileLock& operator=(FileLock&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }

  bool is_open() const { return descriptor_ >= 0; }
  void lock() const;

  /// False if another holds the lock.
  bool try_lock() const;

  /// Whether `path` now names the file that was opened.
  bool is_at(const std::filesystem::path& path) const;

 private:
  int descriptor_ = -1;
};

}  // namespace strew::files
