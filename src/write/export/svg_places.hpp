// The names of obstacles and zones on an SVG plan, each where it hides least.
#pragma once

#include "src/write/export/svg_shapes.hpp"

namespace strew::exports {

/// `panel` is the panel's size on the page, `pixel` the page's units in a pixel, and `rows` are the panel's objects.
void draw_place_names(Text& text, const SvgPen& pen, const preview::Level& level, std::span<const Row> rows,
                      model::Point panel, double pixel);

}  // namespace strew::exports
