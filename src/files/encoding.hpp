// Turning bytes into UTF-8. iconv converts, and utfcpp validates.
#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace strew::files {

bool is_utf8(std::string_view text);

/// iconv's name for the form of UTF-16 or UTF-32 that a text starts in, or null for any other text.
const char* wide_encoding_of(std::string_view start);

/// Converts text in one encoding to UTF-8.
class Decoder {
 public:
  explicit Decoder(const char* encoding);
  ~Decoder() { iconv_close(handle_); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Appends to `text`, and leaves an unfinished last character in `bytes`. Returns false at a character that the
  /// encoding does not have.
  bool decode(std::string_view& bytes, std::string& text);

 private:
  iconv_t handle_;
};

/// `bytes` as UTF-8, up to the first character that the encoding does not have.
std::string from_encoding(const char* encoding, std::string_view bytes);

}  // namespace strew::files
