#include "src/files/encoding.hpp"

#include <utf8/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

namespace strew::files {

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

// A detector library would misread files here. ICU's fails on UTF-16 that has no byte-order mark and starts with a
// Russian or Japanese title. uchardet, libmagic and libxml2 fail on all UTF-16 without a mark.
const char* wide_encoding_of(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.find("\0\0\0"sv) == 1) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv) || start.find_first_not_of('\0') == 3) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  // With no byte-order mark, the zeros that go with digits and punctuation tell the byte order.
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros.at(i % 2) += start[i] == '\0' ? 1U : 0U;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more <= 4 * fewer || more <= 1 + start.size() / 16) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

Decoder::Decoder(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
  if (reinterpret_cast<std::intptr_t>(handle_) == -1)
    throw std::system_error(errno, std::generic_category(), std::string("cannot convert text from ") + encoding);
}

bool Decoder::decode(std::string_view& bytes, std::string& text) {
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  std::size_t unread = bytes.size();
  std::size_t room = 3 * unread;
  text.resize(text.size() + room);
  char* out = &text[text.size() - room];
  const bool sound = iconv(handle_, &in, &unread, &out, &room) != static_cast<std::size_t>(-1) || errno == EINVAL;
  text.resize(text.size() - room);
  bytes.remove_prefix(bytes.size() - unread);
  return sound;
}

std::string from_encoding(const char* encoding, std::string_view bytes) {
  std::string text;
  Decoder(encoding).decode(bytes, text);
  return text;
}

}  // namespace strew::files
