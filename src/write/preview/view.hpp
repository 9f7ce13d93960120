#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::preview {

/// The part of the world that a picture shows.
struct View {
  model::Point top_left;
  double pixels_per_unit = 1;
  int width = 0;
  int height = 0;

  /// A view of all of `bounds`, with a rim, in no more than `max` pixels and no fewer than `min` each way.
  static View of(const model::Bounds& bounds, model::Point max, double min);

  model::Point pixel(model::Point point) const {
    return {(point.x - top_left.x) * pixels_per_unit, (top_left.y - point.y) * pixels_per_unit};
  }
  model::Polygon pixels(model::Polygon polygon) const;

  model::Point middle_of(int column, int row) const {
    return {top_left.x + (column + 0.5) / pixels_per_unit, top_left.y - (row + 0.5) / pixels_per_unit};
  }

  std::size_t index_of(int column, int row) const {
    return static_cast<std::size_t>(row) * static_cast<std::size_t>(width) + static_cast<std::size_t>(column);
  }
};

/// Wherever the scene may place something, and all of its meshes if they are not much larger.
model::Bounds bounds_to_show(const model::Scene& scene);

inline model::Bounds bounds_of(const Window& window) {
  return {{window.xmin, window.ymin}, {window.xmax, window.ymax}};
}

/// False if the window reaches so far that its pixels' coordinates might overflow.
inline bool can_be_framed(const Window& window) {
  return std::max({-window.xmin, -window.ymin, window.xmax, window.ymax}) < 1e15;
}

}  // namespace strew::preview
