// From the bytes that people's programs save to UTF-8. Every reader of text starts here.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "host/error.hpp"

namespace strew::files {

/// Is told of what a reader had to assume.
using Warn = std::function<void(const Location& where, const std::string& text)>;

/// What strew wrote itself is read byte for byte, since names in it have to match.
enum class Author : std::uint8_t { kUser, kStrew };

class Converter;

/// The lines of a text in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, ended by LF, CRLF or CR. A line
/// that is none of these is taken for Windows-1252, with a warning. Faults throw InputError.
class TextLines {
 public:
  /// Appends some more bytes, and all that there are of the first few thousand. False at the end.
  using Source = std::function<bool(std::string& onto)>;

  TextLines(Source source, std::string file, std::size_t longest, Warn warn, Author author = Author::kUser);
  ~TextLines();
  TextLines(const TextLines&) = delete;
  TextLines& operator=(const TextLines&) = delete;

  /// Without its end. It lasts until the next call. A text that ends with a line end has an empty last line.
  std::optional<std::string_view> next();

  /// Of the last one given, from 1.
  int line() const { return line_; }

 private:
  void read_more();
  std::size_t end_of_line();
  std::string_view from_windows(std::string_view line);

  Source source_;
  std::string file_;
  std::size_t longest_;
  Warn warn_;
  Author author_;
  std::unique_ptr<Converter> wide_;
  std::unique_ptr<Converter> windows_;
  std::string unconverted_;
  std::string text_;
  std::string converted_line_;
  std::size_t at_ = 0;
  int line_ = 0;
  bool has_more_ = true;
};

/// As UTF-8, up to the first character that the encoding does not have.
std::string from_encoding(const char* encoding, std::string_view bytes);

/// All of its lines, joined by LF.
std::string decoded(std::string_view bytes, const std::string& file, const Warn& warn);

}  // namespace strew::files
