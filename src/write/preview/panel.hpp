#pragma once

#include <span>

#include "host/run/cut_off.hpp"
#include "src/write/preview/legend.hpp"
#include "src/write/preview/specks.hpp"
#include "src/write/preview/terrain.hpp"

namespace strew::preview {

/// One level from above.
class Panel {
 public:
  Panel(const model::Scene& scene, const View& view, const Level& level)
      : scene_(&scene), view_(view), level_(level), specks_(view.width, view.height) {}

  bool shaded() const { return specks_.shaded(); }

  /// `asset_reach` is before the row's scale.
  void add(const Row& row, double asset_reach, Colour colour);

  /// Draws the level on a canvas of the view's size.
  void draw(Canvas& canvas, std::span<const CutOff> cut_off) const;

 private:
  void draw_region(Canvas& canvas, const model::Region& region, Colour colour) const;
  void draw_ground(Canvas& canvas, std::span<const CutOff> cut_off) const;
  void hatch(Canvas& canvas, const CutOff& piece) const;

  const model::Scene* scene_;
  View view_;
  Level level_;
  std::optional<Canvas> objects_;  // Made for the first object that is more than a speck.
  Specks specks_;
};

}  // namespace strew::preview
