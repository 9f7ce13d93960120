#include "src/write/preview/lettering.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#if __has_include(<stb/stb_truetype.h>)
#include <stb/stb_truetype.h>
#else
#include <imstb_truetype.h>  // Dear ImGui's copy of the same version, which draws the same pixels.
#endif
#include <utf8/checked.h>

#include <cmath>
#include <iterator>

// The font is built in, so that the picture is the same on a machine with no fonts.
asm(".pushsection .rodata\n.hidden strew_font\nstrew_font:\n.incbin \"" STREW_FONT "\"\n.popsection");
extern "C" const unsigned char strew_font[];  // NOLINT(*-avoid-c-arrays): its size is the assembler's to know.

namespace strew::preview {
namespace {

const stbtt_fontinfo& font() {
  static const stbtt_fontinfo loaded = [] {
    stbtt_fontinfo info{};
    stbtt_InitFont(&info, static_cast<const unsigned char*>(strew_font), 0);
    return info;
  }();
  return loaded;
}

std::vector<int> code_points(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  std::vector<int> codes;
  utf8::utf8to32(valid.begin(), valid.end(), std::back_inserter(codes));
  return codes;
}

double advance_of(int code, Pen pen) {
  int advance = 0;
  stbtt_GetCodepointHMetrics(&font(), code, &advance, nullptr);
  return advance * static_cast<double>(stbtt_ScaleForPixelHeight(&font(), pen.height));
}

void write_letter(Canvas& canvas, model::Point at, int code, Pen pen) {
  const float scale = stbtt_ScaleForPixelHeight(&font(), pen.height);
  int width = 0;
  int height = 0;
  int left = 0;
  int top = 0;
  unsigned char* glyph = stbtt_GetCodepointBitmapSubpixel(
      &font(), scale, scale, static_cast<float>(at.x - std::floor(at.x)), 0, code, &width, &height, &left, &top);
  for (int i = 0; glyph != nullptr && i < width * height; ++i) {
    const int x = static_cast<int>(at.x) + left + i % width;
    canvas.blend(x, x + 1, static_cast<int>(at.y) + top + i / width, pen.colour, static_cast<float>(glyph[i]) / 255);
  }
  stbtt_FreeBitmap(glyph, nullptr);
}

}  // namespace

double text_width(std::string_view text, Pen pen) {
  double width = 0;
  for (const int code : code_points(text)) width += advance_of(code, pen);
  return width;
}

void write_text(Canvas& canvas, model::Point start, std::string_view text, Pen pen, double max_width) {
  constexpr int kEllipsis = 0x2026;
  const double end = start.x + max_width - (text_width(text, pen) > max_width ? advance_of(kEllipsis, pen) : -1);
  for (const int code : code_points(text)) {
    const bool fits = start.x + advance_of(code, pen) <= end;
    write_letter(canvas, start, fits ? code : kEllipsis, pen);
    if (!fits) return;
    start.x += advance_of(code, pen);
  }
}

}  // namespace strew::preview
