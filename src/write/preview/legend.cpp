#include "src/write/preview/legend.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "host/base/digest.hpp"
#include "src/files/words.hpp"
#include "src/write/preview/lettering.hpp"

namespace strew::preview {
namespace {

/// Round the wheel, in steps that look about equal.
constexpr std::array<std::uint32_t, 11> kHues{0xD1332A, 0xE8821B, 0xD4B400, 0x7DB62C, 0x149650, 0x10A8B0,
                                              0x2468C8, 0x7446C0, 0xB838B8, 0xD83478, 0xD1332A};

/// With more assets than this, a legend names only the first few of each layer.
constexpr std::size_t kManyAssets = 24;
constexpr std::size_t kFewAssets = 6;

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

/// The name's hash picks a hue, and how far it is mixed with black or white.
Colour colour_of_name(std::string_view name) {
  const std::uint64_t hash = hash_of(name, 0);
  const std::size_t hue = (hash >> 32) % (kHues.size() - 1);
  const float along = static_cast<float>(hash & 0xFFFF) / 0xFFFF;
  const float tone = 0.6F * static_cast<float>((hash >> 16) & 0xFFFF) / 0xFFFF - 0.3F;
  const auto part = [&](float Colour::* channel) {
    const float pure =
        (1 - along) * Colour::of(kHues.at(hue)).*channel + along * Colour::of(kHues.at(hue + 1)).*channel;
    return std::round(pure + tone * (tone < 0 ? pure : 255 - pure));
  };
  return {part(&Colour::red), part(&Colour::green), part(&Colour::blue)};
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

void list_layers(Lines& lines, const model::Scene& scene, const Palette& palette, const Summary& summary) {
  std::size_t series = 0;
  for (const LayerSummary& layer : summary.layers) series += 1 + layer.assets.size();
  for (std::size_t i = 0; i < summary.layers.size(); ++i) {
    const LayerSummary& layer = summary.layers[i];
    const auto colour = [&](std::size_t j) {
      return palette.colour_of(i,
                               layer.assets.empty() ? -1 : static_cast<std::int32_t>(scene.layers[i].assets[j].asset));
    };
    const bool split = layer.assets.size() > (series > kManyAssets ? 1 : 0);
    const std::size_t named = !split ? 0 : std::min(layer.assets.size(), series > kManyAssets ? kFewAssets : series);
    lines.skip();
    lines.add(layer.name, kText, split ? std::nullopt : std::optional(colour(0)), layer.placed);
    for (std::size_t j = 0; j < named; ++j) lines.add(layer.assets[j].name, kAside, colour(j), layer.assets[j].placed);
    if (split && named < layer.assets.size())
      lines.add(fmt::format("and {} more", layer.assets.size() - named), kAside);
    if (layer.relaxed > 0) lines.add("relaxed", kAside, {}, layer.relaxed);
    if (layer.refused > 0) lines.add("refused", kAlarm, {}, layer.refused);
  }
}

}  // namespace

Colour colour_of(const model::Obstacle& obstacle) { return kObstacleStyles.at(style_of(obstacle)).colour; }

Palette::Palette(const model::Scene& scene) {
  for (const model::Asset& asset : scene.assets) of_assets_.push_back(colour_of_name(asset.name));
  for (const model::Layer& layer : scene.layers) of_layers_.push_back(colour_of_name(layer.name));
}

int draw_legend(Canvas& canvas, model::Point corner, const model::Scene& scene, const Palette& palette,
                const Summary& summary, bool shaded, bool has_cut_off) {
  Lines lines(canvas, corner);
  lines.add(scene.source.path, kTitle);
  lines.add(fmt::format("seed {}{}{}", summary.seed, scene.crs.empty() ? "" : ", ", scene.crs), kAside);
  list_layers(lines, scene, palette, summary);
  lines.skip();
  lines.add("zone", kAside, kZone);
  if (!std::ranges::all_of(scene.layers, &model::Region::empty, &model::Layer::exclude))
    lines.add("excluded for a layer", kAside, kExcluded);
  if (has_cut_off) lines.add("cut off for a layer (hatched)", kAside, kCutOff);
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
