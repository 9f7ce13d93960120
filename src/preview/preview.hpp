#pragma once

#include <span>

#include "src/preview/legend.hpp"
#include "src/preview/specks.hpp"

namespace strew::preview {

/// The scene from above. Rows are drawn as they come, so its memory does not grow with them.
class Preview {
 public:
  explicit Preview(const model::Scene& scene);

  void add(std::span<const Row> rows);

  /// The PNG file.
  std::string finish(const Summary& summary) const;

 private:
  /// The part of the world that is shown.
  struct View {
    model::Point top_left;
    double pixels_per_unit = 1;
    int width = 0;
    int height = 0;

    static View of(const model::Scene& scene);

    model::Point pixel(model::Point point) const {
      return {(point.x - top_left.x) * pixels_per_unit, (top_left.y - point.y) * pixels_per_unit};
    }
    model::Polygon pixels(model::Polygon polygon) const;
  };

  void draw_object(const Row& row);
  void draw_region(Canvas& canvas, const model::Region& region, Colour colour) const;
  void draw_ground(Canvas& canvas) const;

  const model::Scene* scene_;
  View view_;
  Palette palette_;
  Canvas objects_;
  Specks specks_;
};

}  // namespace strew::preview
