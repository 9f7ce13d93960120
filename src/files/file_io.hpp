#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/error.hpp"

namespace strew::files {

/// Throws InputError at `named_at`, the place that asked for the file.
std::string read_file(const std::filesystem::path& path, const Location& named_at = {});

std::string_view without_byte_order_mark(std::string_view text);

/// A new file. Every failure throws std::system_error, naming it.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void append(std::string_view bytes);
  void overwrite_start(std::string_view bytes);

  /// Some file systems report a failed write only here.
  void close();

 private:
  void write_at(std::size_t offset, std::string_view bytes);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_;
  std::size_t size_ = 0;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace strew::files
