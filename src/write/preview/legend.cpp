#include "src/write/preview/legend.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "src/files/words.hpp"
#include "src/write/preview/lettering.hpp"

namespace strew::preview {
namespace {

constexpr std::array<std::uint32_t, 12> kColours{0xD9822B, 0x1B7F5C, 0x8DB63C, 0xB5446E, 0x2F6DB5, 0x7456A8,
                                                 0x2AA5B8, 0x8A5A33, 0xD1433A, 0xC9A50A, 0x24425F, 0xE08AB4};

constexpr Pen kTitle{22, Colour::of(0x1D2530)};
constexpr Pen kText{17, Colour::of(0x1D2530)};
constexpr Pen kAside{15, Colour::of(0x667080)};
constexpr Pen kAlarm{15, Colour::of(0xB3261E)};

struct ObstacleStyle {
  const char* label;
  Colour colour;
};

constexpr std::array<ObstacleStyle, 3> kObstacleStyles{
    {{"obstacle", Colour::of(0x6F7680)}, {"obstacle, not solid", Colour::of(0xC5CAD1)}, {"water", kWater}}};

std::size_t style_of(const model::Obstacle& obstacle) {
  if ((obstacle.context_tags() & model::kWaterTag) != 0) return 2;
  return obstacle.solid ? 0 : 1;
}

/// Writes the legend from the top down, and stops at the picture's foot.
class Lines {
 public:
  Lines(Canvas& canvas, model::Point corner) : canvas_(&canvas), at_(corner) {}

  int foot() const { return static_cast<int>(at_.y) + kMargin; }
  void skip() { at_.y += 12; }

  void add(const std::string& text, Pen pen, std::optional<Colour> swatch = {},
           std::optional<std::uint64_t> count = {}) {
    at_.y += static_cast<double>(pen.height) + 6;
    if (foot() > canvas_->height()) return;
    const double indent = swatch ? 22 : 0;
    if (swatch) {
      canvas_->fill_rectangle({at_.x, at_.y - 13}, {at_.x + 14, at_.y + 1}, swatch->darkened());
      canvas_->fill_rectangle({at_.x + 1, at_.y - 12}, {at_.x + 13, at_.y}, *swatch);
    }
    const std::string number = count ? files::with_commas(*count) : "";
    const double number_start = kLegendWidth - text_width(number, pen);
    write_text(*canvas_, {at_.x + indent, at_.y}, text, pen, number_start - indent - 8);
    write_text(*canvas_, {at_.x + number_start, at_.y}, number, pen);
  }

 private:
  static constexpr int kMargin = 12;

  Canvas* canvas_;
  model::Point at_;
};

}  // namespace

Colour colour_of(const model::Obstacle& obstacle) { return kObstacleStyles.at(style_of(obstacle)).colour; }

Palette::Palette(const model::Scene& scene) : scene_(&scene) {
  std::size_t series = 0;
  for (const model::Layer& layer : scene.layers) {
    first_of_layer_.push_back(series);
    series += std::max<std::size_t>(layer.assets.size(), 1);
  }
  by_asset_ = series <= kColours.size();
}

Colour Palette::colour_of(std::size_t layer, std::int32_t asset) const {
  if (!by_asset_) return Colour::of(kColours.at(layer % kColours.size()));
  const std::vector<model::Weight>& mix = scene_->layers[layer].assets;
  const auto listed = std::ranges::find(mix, static_cast<std::size_t>(asset), &model::Weight::asset) - mix.begin();
  return Colour::of(kColours.at(first_of_layer_[layer] + static_cast<std::size_t>(listed)));
}

int draw_legend(Canvas& canvas, model::Point corner, const model::Scene& scene, const Palette& palette,
                const Summary& summary, bool shaded) {
  Lines lines(canvas, corner);
  lines.add(scene.source.path, kTitle);
  lines.add(fmt::format("seed {}{}{}", summary.seed, scene.crs.empty() ? "" : ", ", scene.crs), kAside);
  for (std::size_t i = 0; i < summary.layers.size(); ++i) {
    const LayerSummary& layer = summary.layers[i];
    const bool split = palette.by_asset() && !layer.assets.empty();
    lines.skip();
    lines.add(layer.name, kText, split ? std::nullopt : std::optional(palette.colour_of(i, -1)), layer.placed);
    for (std::size_t j = 0; split && j < layer.assets.size(); ++j) {
      const auto asset = static_cast<std::int32_t>(scene.layers[i].assets[j].asset);
      lines.add(layer.assets[j].name, kAside, palette.colour_of(i, asset), layer.assets[j].placed);
    }
    if (layer.relaxed > 0) lines.add("relaxed", kAside, {}, layer.relaxed);
    if (layer.refused > 0) lines.add("refused", kAlarm, {}, layer.refused);
  }
  lines.skip();
  lines.add("zone", kAside, kZone);
  if (!std::ranges::all_of(scene.layers, &model::Region::empty, &model::Layer::exclude))
    lines.add("excluded for a layer", kAside, kExcluded);
  for (std::size_t i = 0; i < kObstacleStyles.size(); ++i) {
    if (std::ranges::count(scene.obstacles, i, style_of) > 0)
      lines.add(kObstacleStyles.at(i).label, kAside, kObstacleStyles.at(i).colour);
  }
  lines.skip();
  if (!scene.is_flat()) lines.add("Ground is lit from the north-west.", kAside);
  if (shaded) lines.add("Small objects are shaded by density.", kAside);
  return lines.foot();
}

void draw_caption(Canvas& canvas, model::Point start, const std::string& text) {
  write_text(canvas, start, text, kAside);
}

void draw_scale_bar(Canvas& canvas, model::Point start, double room, double pixels_per_unit, const std::string& units) {
  const double longest = std::min(240.0, 0.6 * room) / pixels_per_unit;
  const double decade = std::pow(10, std::floor(std::log10(longest)));
  const double length = decade * (longest >= 5 * decade ? 5 : longest >= 2 * decade ? 2 : 1);
  const double end = start.x + length * pixels_per_unit;
  canvas.fill_rectangle({start.x, start.y - 3}, {end, start.y}, kText.colour);
  for (const double x : {start.x, end - 2}) canvas.fill_rectangle({x, start.y - 10}, {x + 2, start.y}, kText.colour);
  const bool in_kilometres = units == "m" && length >= 1000;
  write_text(canvas, {end + 10, start.y},
             fmt::format("{:g} {}", in_kilometres ? length / 1000 : length, in_kilometres ? "km" : units), kText);
}

}  // namespace strew::preview
