#include "src/write/export/svg_text.hpp"

#include "src/write/export/quoting.hpp"
#include "src/write/preview/lettering.hpp"

namespace strew::exports {
namespace {

constexpr double kLineHeight = 1.1;  // In ems.
constexpr std::size_t kMaxLabelLetters = 120;
constexpr double kLongestWord = 14;  // In ems. A longer one is broken anywhere.

bool starts_letter(char byte) { return (byte & 0xC0) != 0x80; }

/// In ems of DejaVu Sans, which is among the widest of the fonts that `sans-serif` may stand for.
double ems_of(std::string_view text) {
  constexpr float kLineInEms = 1.164F;  // A pen's height is from the font's ascent to its descent.
  // The font has no CJK letters, which are an em wide, and gives them 0.6.
  const auto wide = std::ranges::count_if(text, [](char byte) { return static_cast<std::uint8_t>(byte) >= 0xE3; });
  return preview::text_width(text, {kLineInEms, {}}) + 0.4 * static_cast<double>(wide);
}

/// A piece of a name that stays on one line, with the space after it.
struct TextPiece {
  std::string text;
  double ems = 0;
  double inked_ems = 0;  // Without the space.
};

std::vector<TextPiece> pieces_of(std::string_view name) {
  std::vector<TextPiece> pieces;
  bool may_break = true;
  for (std::size_t at = 0, letters = 0; at < name.size() && letters < kMaxLabelLetters; ++letters) {
    const std::size_t start = at++;
    while (at < name.size() && !starts_letter(name[at])) ++at;
    const bool is_cut = letters + 1 == kMaxLabelLetters && at < name.size();
    const std::string_view letter = is_cut ? "…" : name.substr(start, at - start);
    const double ems = ems_of(letter);
    if (pieces.empty() || (letter != " " && (may_break || pieces.back().ems + ems > kLongestWord)))
      pieces.emplace_back();
    pieces.back().text += letter;
    pieces.back().ems += ems;
    if (letter != " ") pieces.back().inked_ems = pieces.back().ems;
    may_break = letter == " " || letter == "-" || letter == "/";
  }
  return pieces;
}

std::vector<TextPiece> lines_within(const std::vector<TextPiece>& pieces, double ems) {
  std::vector<TextPiece> lines;
  for (const TextPiece& piece : pieces) {
    if (lines.empty() || lines.back().ems + piece.inked_ems > ems) lines.emplace_back();
    TextPiece& line = lines.back();
    line = {line.text + piece.text, line.ems + piece.ems, line.ems + piece.inked_ems};
  }
  return lines;
}

}  // namespace

TextBlock::TextBlock(std::string_view name, double font_size, double width, std::size_t max_lines)
    : font_size_(font_size) {
  const std::vector<TextPiece> pieces = pieces_of(as_utf8(name));
  double ems = std::max(1.0, width / font_size);
  while (lines_within(pieces, ems).size() > max_lines) ems *= 1.1;
  for (const TextPiece& line : lines_within(pieces, ems)) {
    lines_.push_back(line.text);
    width_ = std::max(width_, line.inked_ems * font_size);
  }
}

TextBlock TextBlock::fitted(std::string_view name, model::Range<double> font_sizes, double width) {
  for (double size = font_sizes.max;; size = std::max(0.85 * size, font_sizes.min)) {
    TextBlock block(name, size, width, 3);
    if (block.width_ <= width || size <= font_sizes.min) return block;
  }
}

model::Point TextBlock::size() const { return {width_, kLineHeight * font_size_ * static_cast<double>(lines_.size())}; }

void TextBlock::draw(Text& text, model::Point middle, double degrees) const {
  const double line = kLineHeight * font_size_;
  const double baseline = 0.35 * font_size_ - (size().y - line) / 2;
  print(text, R"(<text x="{:.2f}" y="{:.2f}" dy="{:.2f}" font-size="{:.4g}")", middle.x, middle.y, baseline,
        font_size_);
  if (degrees != 0) print(text, R"x( transform="rotate({:.1f} {:.2f} {:.2f})")x", degrees, middle.x, middle.y);
  print(text, ">{}", lines_.empty() ? "" : xml_text(lines_[0]));
  for (std::size_t i = 1; i < lines_.size(); ++i)
    print(text, R"(<tspan x="{:.2f}" dy="{:.2f}">{}</tspan>)", middle.x, line, xml_text(lines_[i]));
  print(text, "</text>\n");
}

}  // namespace strew::exports
