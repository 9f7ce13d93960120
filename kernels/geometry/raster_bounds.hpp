// Conservative bounds on what a raster holds under a box of the scene.
#pragma once

#include <optional>

#include "kernels/geometry/boxes.hpp"
#include "kernels/geometry/raster.hpp"

namespace strew {

/// The pixels that the points of a box fall on.
struct PixelCover {
  rules::PixelBox box;    // Cut to the raster's edges.
  rules::Chart chart;     // At the middle of the box.
  double distortion = 0;  // A bound on how much a gradient of the chart differs elsewhere in the box.
  bool whole = false;     // No point falls off the raster.
};

/// Nothing if every point falls off the raster.
std::optional<PixelCover> pixels_over(const rules::Raster& raster, const Box& box);

/// The held pixels of a cover, and `more` pixels all round.
rules::PixelRange held_pixels_of(const rules::Raster& raster, const PixelCover& cover, double more = 0);

inline double pixel_count(const rules::PixelRange& range) {
  return static_cast<double>(range.end.x - range.first.x) * (range.end.y - range.first.y);
}

struct ValueRange {
  double min = 0;
  double max = 0;
  bool has_gaps = false;  // Some point has no value. If all have none, `min` is above `max`.
};

/// Bounds on a raster's values in the box and `more` pixels about it. Nothing if that would take over `max_pixels`.
std::optional<ValueRange> values_in(const rules::Raster& raster, const Box& box, double more, double max_pixels);

}  // namespace strew
