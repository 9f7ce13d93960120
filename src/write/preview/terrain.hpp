#pragma once

#include "src/write/preview/canvas.hpp"
#include "src/write/preview/levels.hpp"
#include "src/write/preview/view.hpp"

namespace strew::preview {

/// Shades what the canvas holds by the level's slopes, heights and classes, and blanks it where there is no ground.
void shade_terrain(Canvas& canvas, const View& view, const model::Scene& scene, const Level& level);

}  // namespace strew::preview
