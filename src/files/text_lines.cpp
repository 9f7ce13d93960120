#include "src/files/text_lines.hpp"

#include <algorithm>
#include <climits>

#include "src/files/words.hpp"

namespace strew::files {

TextLines::TextLines(ReadBytes read_bytes, std::string file, std::size_t longest, Warn warn, Author author)
    : read_bytes_(std::move(read_bytes)),
      file_(std::move(file)),
      longest_(longest),
      warn_(std::move(warn)),
      author_(author) {
  read_more();
  if (text_.starts_with("PK\x03\x04") || text_.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError({file_}, "is a workbook or an archive, not text; save or unpack it as text, such as CSV");
  const char* encoding = wide_encoding_of(std::string_view(text_).substr(0, 4096));
  if (encoding == nullptr || author_ == Author::kStrew) return;
  wide_.emplace(encoding);
  unconverted_.swap(text_);
}

void TextLines::read_more() {
  has_more_ = read_bytes_(wide_ ? unconverted_ : text_);
  if (!wide_) return;
  std::string_view rest = unconverted_;
  const bool sound = wide_->decode(rest, text_);
  unconverted_.erase(0, unconverted_.size() - rest.size());
  if (sound && (has_more_ || unconverted_.empty())) return;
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
    windows_.emplace("CP1252");
    warn_({file_, line_}, "this text is not UTF-8, and was read as Windows-1252; if it is not, save it as UTF-8");
  }
  converted_line_.clear();
  for (;;) {
    // As in Windows, the bytes that have no character keep their numbers. Such a byte may well be in a comment.
    const std::size_t gap = line.find_first_of("\x81\x8D\x8F\x90\x9D");
    std::string_view bytes = line.substr(0, gap);
    windows_->decode(bytes, converted_line_);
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
  // Files get joined, so any line may start with a byte-order mark, and each may have its own encoding.
  while (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  // A detector library would misread short texts: ICU's takes "id\nAnaïs" in UTF-8 for Latin-1.
  return is_utf8(line) ? line : from_windows(line);
}

std::string decoded(std::string_view bytes, const std::string& file, const Warn& warn) {
  const std::size_t size = bytes.size();
  const auto read_bytes = [&](std::string& onto) {
    const std::string_view part = bytes.substr(0, 1 << 18);
    onto += part;
    bytes.remove_prefix(part.size());
    return !part.empty();
  };
  TextLines lines(read_bytes, file, SIZE_MAX, warn);
  std::string text;
  text.reserve(size + 1);
  while (const std::optional<std::string_view> line = lines.next()) text.append(*line) += '\n';
  text.pop_back();
  return text;
}

}  // namespace strew::files
