#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"
#include "src/write/preview/canvas.hpp"

namespace strew::preview {

constexpr Colour kPaper = Colour::of(0xFFFFFF);
constexpr Colour kGround = Colour::of(0xEEF0F2);
constexpr Colour kZone = Colour::of(0xFDFAEF);
constexpr Colour kZoneEdge = Colour::of(0xB9AE8A);
constexpr Colour kExcluded = Colour::of(0xF3CFC9);
constexpr Colour kCutOff = Colour::of(0xE0736A);

constexpr Colour kWater = Colour::of(0xA9CDEB);
constexpr Colour kNoGround = Colour::of(0xFFFFFF);
constexpr Colour kShade = Colour::of(0x39434F);
constexpr Colour kWall = Colour::of(0x3A4048);

/// Water shows as water, by its name or a tag.
Colour colour_of(const model::Obstacle& obstacle);

/// The colour of each asset, and of each layer's bare points, by name alone: no other edit to a scene changes one.
class Palette {
 public:
  explicit Palette(const model::Scene& scene);

  Colour colour_of(std::size_t layer, std::int32_t asset) const {
    return asset < 0 ? of_layers_[layer] : of_assets_[static_cast<std::size_t>(asset)];
  }

 private:
  std::vector<Colour> of_assets_;
  std::vector<Colour> of_layers_;
};

constexpr int kLegendWidth = 290;

/// Returns the height that the canvas needs for the whole legend.
int draw_legend(Canvas& canvas, model::Point corner, const model::Scene& scene, const Palette& palette,
                const Summary& summary, bool shaded, bool has_cut_off);

void draw_caption(Canvas& canvas, model::Point start, const std::string& text);

void draw_scale_bar(Canvas& canvas, model::Point start, double room, double pixels_per_unit, const std::string& units);

}  // namespace strew::preview
