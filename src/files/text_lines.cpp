#include "src/files/text_lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <system_error>

#include "src/files/words.hpp"

namespace strew::files {

/// To UTF-8.
class Converter {
 public:
  explicit Converter(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1)
      throw std::system_error(errno, std::generic_category(), std::string("cannot convert text from ") + encoding);
  }
  ~Converter() { iconv_close(handle_); }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  /// Leaves an unfinished last character in `bytes`. False at one that the encoding does not have.
  bool move(std::string& bytes, std::string& onto) {
    char* in = bytes.data();
    std::size_t unread = bytes.size();
    std::size_t room = 3 * unread;
    onto.resize(onto.size() + room);
    char* out = &onto[onto.size() - room];
    const bool sound = iconv(handle_, &in, &unread, &out, &room) != static_cast<std::size_t>(-1) || errno == EINVAL;
    onto.resize(onto.size() - room);
    bytes.erase(0, bytes.size() - unread);
    return sound;
  }

 private:
  iconv_t handle_;
};

namespace {

using namespace std::string_view_literals;

/// Null for text with a byte to a character. With no mark, the zeros that go with digits and punctuation tell.
const char* wide_encoding_of(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.find("\0\0\0"sv) == 1) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv) || start.find_first_not_of('\0') == 3) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros.at(i % 2) += start[i] == '\0' ? 1U : 0U;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more <= 4 * fewer || more <= 1 + start.size() / 16) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

}  // namespace

TextLines::TextLines(Source source, std::string file, std::size_t longest, Warn warn, Author author)
    : source_(std::move(source)), file_(std::move(file)), longest_(longest), warn_(std::move(warn)), author_(author) {
  read_more();
  if (text_.starts_with("PK\x03\x04") || text_.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError({file_}, "is a workbook or an archive, not text; save or unpack it as text, such as CSV");
  const char* encoding = wide_encoding_of(std::string_view(text_).substr(0, 4096));
  if (encoding == nullptr || author_ == Author::kStrew) return;
  wide_ = std::make_unique<Converter>(encoding);
  unconverted_.swap(text_);
}

TextLines::~TextLines() = default;

void TextLines::read_more() {
  has_more_ = source_(wide_ ? unconverted_ : text_);
  if (!wide_ || (wide_->move(unconverted_, text_) && (has_more_ || unconverted_.empty()))) return;
  const auto line = std::min<std::int64_t>(line_ + std::ranges::count(text_, '\n'), INT_MAX);
  throw InputError({file_, static_cast<int>(line)}, "starts as UTF-16 or UTF-32, but is damaged or cut short here");
}

/// Reads on until the line at `at_` is whole, and a CR shows whether an LF follows.
std::size_t TextLines::end_of_line() {
  const bool exact = author_ == Author::kStrew;
  const auto stops = [&](char letter) { return letter == '\n' || (!exact && (letter == '\r' || letter == '\0')); };
  for (std::size_t length = 0;; read_more()) {
    while (at_ + length < text_.size() && !stops(text_[at_ + length])) ++length;
    if (length > longest_) throw InputError({file_, line_}, "is a line of " + over_the_limit(longest_));
    if (at_ + length + 1 < text_.size() || !has_more_) return at_ + length;
    text_.erase(0, at_);
    at_ = 0;
  }
}

std::string_view TextLines::from_windows(std::string_view line) {
  if (!windows_) {
    windows_ = std::make_unique<Converter>("CP1252");
    warn_({file_, line_}, "this text is not UTF-8, and was read as Windows-1252; if it is not, save it as UTF-8");
  }
  converted_line_.clear();
  for (;;) {
    // As in Windows, the bytes that have no character keep their numbers. They may well be in a comment.
    const std::size_t gap = line.find_first_of("\x81\x8D\x8F\x90\x9D");
    std::string bytes(line.substr(0, gap));
    windows_->move(bytes, converted_line_);
    if (gap == std::string_view::npos) return converted_line_;
    converted_line_ += {'\xC2', line[gap]};
    line.remove_prefix(gap + 1);
  }
}

std::optional<std::string_view> TextLines::next() {
  if (at_ > text_.size()) return std::nullopt;
  line_ += line_ < INT_MAX ? 1 : 0;
  const std::size_t end = end_of_line();
  if (end < text_.size() && text_[end] == '\0')
    throw InputError({file_, line_}, "holds a zero byte, so it is damaged or is not text");
  std::string_view line = std::string_view(text_).substr(at_, end - at_);
  at_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  if (author_ == Author::kStrew) return line;
  // On any line, since files get joined.
  while (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return is_utf8(line) ? line : from_windows(line);
}

std::string from_encoding(const char* encoding, std::string_view bytes) {
  std::string unread(bytes);
  std::string text;
  Converter(encoding).move(unread, text);
  return text;
}

std::string decoded(std::string_view bytes, const std::string& file, const Warn& warn) {
  const std::size_t size = bytes.size();
  const auto source = [&](std::string& onto) {
    const std::string_view part = bytes.substr(0, 1 << 18);
    onto += part;
    bytes.remove_prefix(part.size());
    return !part.empty();
  };
  TextLines lines(source, file, SIZE_MAX, warn);
  std::string text;
  text.reserve(size + 1);
  while (const std::optional<std::string_view> line = lines.next()) text.append(*line) += '\n';
  text.pop_back();
  return text;
}

}  // namespace strew::files
