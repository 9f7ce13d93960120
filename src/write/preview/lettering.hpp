#pragma once

#include <string_view>

#include "src/write/preview/canvas.hpp"

namespace strew::preview {

struct Pen {
  float height = 16;  // In pixels.
  Colour colour;
};

double text_width(std::string_view text, Pen pen);

/// Writes UTF-8 text from `start`, on its baseline. What would run past `max_width` gives way to an ellipsis.
void write_text(Canvas& canvas, model::Point start, std::string_view text, Pen pen, double max_width = 1e9);

}  // namespace strew::preview
