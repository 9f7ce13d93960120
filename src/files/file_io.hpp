#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "host/error.hpp"

namespace strew::files {

constexpr std::uint64_t kAnySize = UINT64_MAX;

/// A file or a pipe, read from start to end. Every failure throws InputError at `named_at`, the place that asked for
/// the file: a folder, a device, a pipe with no writer and more than `max` bytes are failures too.
class InputStream {
 public:
  InputStream(std::filesystem::path path, Location named_at, std::uint64_t max);
  ~InputStream();
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;

  /// The file's size, or 0 for a pipe.
  std::uint64_t size() const { return size_; }

  /// Appends the next part. False if there was none.
  bool read_more(std::string& onto);

 private:
  std::filesystem::path path_;
  Location named_at_;
  std::uint64_t max_bytes_;
  int descriptor_ = -1;
  bool is_pipe_ = false;
  bool has_ended_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t read_ = 0;
};

/// Reads a whole file or pipe, with InputStream's checks.
std::string read_file(const std::filesystem::path& path, const Location& named_at = {}, std::uint64_t max = kAnySize);

/// A file that is read in parts, by any number of threads. Every failure throws InputError at `named_at`.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path, Location named_at = {});
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  void read(std::uint64_t offset, std::span<std::byte> into) const;

  /// Up to `max` bytes from `offset`: fewer where the file ends first.
  std::string text(std::uint64_t offset, std::uint64_t max) const;

  /// Calls `visit(bytes)` on one part after another, from `first` to the end.
  void for_each_part(std::uint64_t first, const std::function<void(std::string_view)>& visit) const;

 private:
  std::filesystem::path path_;
  Location named_at_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

/// A file being written. Every failure throws std::system_error with the file's path.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  /// Reopens an existing file, cut to its first `kept` bytes.
  OutputFile(std::filesystem::path path, std::uint64_t kept);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes);
  void overwrite_start(std::string_view bytes);

  /// For a file that is filled in any order. `size` does not count these bytes.
  void write_at(std::size_t offset, std::string_view bytes);

  /// Some file systems report a failed write only on closing.
  void close();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_;
  std::size_t size_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace strew::files
