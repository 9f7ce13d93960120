// From the bytes that people's programs save to UTF-8. Every reader of text starts here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "host/error.hpp"
#include "src/files/encoding.hpp"

namespace strew::files {

/// Receives a warning about something that a reader had to assume.
using Warn = std::function<void(const Location& where, const std::string& text)>;

/// What strew wrote itself is read byte for byte, since names in it have to match.
enum class Author : std::uint8_t { kUser, kStrew };

/// The lines of a text in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, ended by LF, CRLF or CR. A line
/// in any other encoding is taken for Windows-1252, with a warning. Faults throw InputError.
class TextLines {
 public:
  /// Appends more bytes; the first call gives at least 4,096, or the whole text. Returns false at the end.
  using ReadBytes = std::function<bool(std::string& onto)>;

  TextLines(ReadBytes read_bytes, std::string file, std::size_t longest, Warn warn, Author author = Author::kUser);

  /// The next line without its line end, valid until the next call. A final line end is followed by an empty line.
  std::optional<std::string_view> next();

  /// The number of the line that `next` last returned, from 1.
  int line() const { return line_; }

 private:
  void read_more();
  std::size_t end_of_line();
  std::string_view from_windows(std::string_view line);

  ReadBytes read_bytes_;
  std::string file_;
  std::size_t longest_;
  Warn warn_;
  Author author_;
  std::optional<Decoder> wide_;
  std::optional<Decoder> windows_;
  std::string unconverted_;
  std::string text_;
  std::string converted_line_;
  std::size_t at_ = 0;
  int line_ = 0;
  bool has_more_ = true;
};

/// All the lines of a text as TextLines reads them, joined by LF.
std::string decoded(std::string_view bytes, const std::string& file, const Warn& warn);

}  // namespace strew::files
