// An SVG floor plan: a panel for each level of each scene, and a scale bar.
#include "host/model/units.hpp"
#include "kernels/core/parallel.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/export/storeys.hpp"
#include "src/write/export/svg_places.hpp"
#include "src/write/export/true_crs.hpp"
#include "src/write/export/writers.hpp"
#include "src/write/preview/legend.hpp"
#include "src/write/preview/view.hpp"

namespace strew::exports {
namespace {

/// librsvg refuses a file of a million elements, and an object may have a label as well as a shape.
constexpr std::uint64_t kMaxObjects = 400000;
constexpr double kPanelPixels = 1200;     // A panel's longer side, as the file asks to be shown.
constexpr double kMaxPanelPixels = 6000;  // The same, where guests' names need more.
constexpr double kGuestFontPixels = 10;

/// The objects, with each floor, obstacle and zone that would not dwarf them.
model::Bounds bounds_of(const model::Scene& scene, const RowCensus& census) {
  model::Bounds bounds = preview::bounds_to_show(scene);
  bounds.add(census.bounds);
  const double side = bounds.longest_side();
  const double limit = std::max(1.5 * side, std::min(30 * side, 100 / model::metres_per_unit(scene.units)));
  const auto take_in = [&](const model::Region& region) {
    model::Bounds wider = bounds;
    wider.add(region);
    if (wider.longest_side() <= limit) bounds = wider;
  };
  for (const model::Surface& surface : scene.surfaces) {
    if (surface.kind != model::SurfaceKind::kHeightmap) take_in(surface.extent.outline);
  }
  for (const model::Zone& zone : scene.zones) take_in(zone.region);
  for (const model::Obstacle& obstacle : scene.obstacles) take_in(obstacle.region);
  return bounds.grown(0.03 * bounds.longest_side());
}

/// The square, and what its objects have beyond it.
model::Bounds bounds_of_tile(model::Bounds square, const RowCensus& census) {
  square.add(census.bounds);
  return square;
}

class Sheet {
 public:
  Sheet(const Source& source, const RowCensus& census, std::span<const Row> rows, const std::filesystem::path& path)
      : scene_(source.scene),
        bounds_(source.tile ? bounds_of_tile(*source.tile, census) : bounds_of(*scene_, census)),
        levels_(find_storeys(*scene_, [&](const auto& visit) { std::ranges::for_each(rows, visit); }).panels),
        pen_(*scene_, {bounds_.low.x, bounds_.high.y}),
        palette_(*scene_),
        panel_(pen_.page({bounds_.high.x, bounds_.low.y})),
        pixel_(std::max(panel_.x, panel_.y) / kPanelPixels),
        file_(path) {
    const std::size_t panels = std::max<std::size_t>(census.scenes, 1) * levels_.size();
    const double square = std::ceil(std::sqrt(static_cast<double>(panels) * panel_.y / panel_.x));
    columns_ = std::clamp<std::size_t>(static_cast<std::size_t>(square), 1, panels);
    const model::Point size{static_cast<double>(columns_) * panel_.x,
                            static_cast<double>(chunk_count(panels, columns_)) * (panel_.y + foot())};
    double shown = pixel_ * std::sqrt(static_cast<double>(columns_));
    if (std::ranges::any_of(scene_->layers, &model::Layer::has_guests))
      shown = std::clamp(kGuestFontSize / kGuestFontPixels, shown * kPanelPixels / kMaxPanelPixels, shown);
    file_.print(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{:.0f}" height="{:.0f}"
 viewBox="0 0 {:.2f} {:.2f}" data-origin="{} {}" data-units="{}" data-crs="{}"
 font-family="sans-serif" fill-rule="evenodd" stroke-width="{:.3g}" stroke-linecap="round" stroke-linejoin="round">
<rect width="100%" height="100%" fill="#fff"/>
)",
                size.x / shown, size.y / shown, size.x, size.y, bounds_.low.x, bounds_.high.y, xml_text(scene_->units),
                xml_text(true_crs(*scene_)), pixel_);
    write_grounds();
  }

  /// Draws the panels of one scene from all of its rows.
  void add_scene(std::optional<std::uint64_t> seed, std::span<const Row> rows) {
    for (std::size_t level = 0; level < levels_.size(); ++level, ++panels_) {
      std::vector<Row> shown;
      std::ranges::copy_if(rows, std::back_inserter(shown),
                           [&](const Row& row) { return level_of(*scene_, levels_, row) == level; });
      const std::size_t line = panels_ / columns_;
      file_.print(R"x(<g transform="translate({:.2f} {:.2f})" data-level="{}"{}>)x",
                  static_cast<double>(panels_ % columns_) * panel_.x, static_cast<double>(line) * (panel_.y + foot()),
                  level + 1, seed ? fmt::format(R"( data-scene="{}")", *seed) : "");
      file_.print("\n<use xlink:href=\"#ground{}\"/>\n", level + 1);
      write_objects(shown);
      file_.append("<g class=\"names\" fill=\"#111\" text-anchor=\"middle\">\n");
      file_.print_each(shown.size(), "", [&](Text& text, std::size_t i) { pen_.draw_label(text, shown[i], pixel_); });
      file_.append("</g>\n");
      write_place_names(level, shown);
      write_foot(seed, level);
      file_.append("</g>\n");
    }
  }

  void close() {
    file_.append("</svg>\n");
    file_.close();
  }

 private:
  double foot() const { return 44 * pixel_; }

  void write_grounds() {
    file_.print("<defs>\n<clipPath id=\"panel\"><rect width=\"{:.2f}\" height=\"{:.2f}\"/></clipPath>\n", panel_.x,
                panel_.y);
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      Text text;
      pen_.draw_ground(text, levels_[level], pixel_);
      file_.print("<g id=\"ground{}\" clip-path=\"url(#panel)\">\n{}</g>\n", level + 1, fmt::to_string(text));
    }
    file_.append("</defs>\n");
  }

  /// Writes an SVG group for each asset of each layer.
  void write_objects(std::vector<Row>& rows) {
    const auto kind_of = [](const Row& row) { return std::pair(+row.layer, +row.asset); };
    std::ranges::stable_sort(rows, {}, kind_of);
    for (auto next = rows.begin(); next != rows.end();) {
      const std::span<const Row> group(next, std::ranges::upper_bound(next, rows.end(), kind_of(*next), {}, kind_of));
      const Row& first = group[0];
      const preview::Colour colour = palette_.colour_of(first.layer, first.asset);
      file_.print(R"(<g fill="{}" fill-opacity="0.45" stroke="{}" data-layer="{}")", css_colour(colour),
                  css_colour(colour.darkened()), xml_text(scene_->layers[first.layer].name));
      if (first.asset >= 0) {
        const model::Asset& asset = scene_->assets[static_cast<std::size_t>(first.asset)];
        file_.print(R"( data-asset="{}" data-model="{}" data-class="{}")", xml_text(asset.name), xml_text(asset.model),
                    xml_text(asset.class_name));
      }
      if (scene_->layers[first.layer].has_guests()) file_.append(R"( stroke-opacity="0.3")");  // Names cross it.
      file_.append(">\n");
      file_.print_each(group.size(), "", [&](Text& text, std::size_t i) { pen_.draw_object(text, group[i], pixel_); });
      file_.append("</g>\n");
      next += std::ssize(group);
    }
  }

  /// A batch's later scenes show the names where its first has them.
  void write_place_names(std::size_t level, std::span<const Row> rows) {
    if (panels_ >= levels_.size()) {
      file_.print("<use xlink:href=\"#places{}\"/>\n", level + 1);
      return;
    }
    Text text;
    draw_place_names(text, pen_, levels_[level], rows, panel_, pixel_);
    file_.print("<g id=\"places{}\" class=\"places\" fill=\"#111\" text-anchor=\"middle\">\n{}</g>\n", level + 1,
                fmt::to_string(text));
  }

  void write_foot(std::optional<std::uint64_t> seed, std::size_t level) {
    const double bar = std::pow(10, std::floor(std::log10(0.4 * (bounds_.high.x - bounds_.low.x))));
    const model::Point start{20 * pixel_, panel_.y + foot() / 2};
    std::string caption = fmt::format("{:g} {}", bar, xml_text(scene_->units));
    if (seed) caption += fmt::format("; scene {}", *seed);
    if (levels_.size() > 1)
      caption += fmt::format("; floor at {:.4g} {}", levels_[level].z + 0, xml_text(scene_->units));
    file_.print("<path stroke=\"#111\" stroke-width=\"{:.3g}\" stroke-linecap=\"butt\" d=\"M{:.2f} {:.2f}h{:.2f}\"/>\n",
                3 * pixel_, start.x, start.y, bar * pen_.scale());
    file_.print("<text x=\"{:.2f}\" y=\"{:.2f}\" font-size=\"{:.2f}\">{}</text>\n",
                start.x + bar * pen_.scale() + 10 * pixel_, start.y + 6 * pixel_, 18 * pixel_, caption);
  }

  const model::Scene* scene_;
  model::Bounds bounds_;
  std::vector<preview::Level> levels_;
  SvgPen pen_;
  preview::Palette palette_;
  model::Point panel_;  // A panel's size on the page.
  double pixel_;
  std::size_t columns_ = 1;
  std::size_t panels_ = 0;
  TextFile file_;
};

}  // namespace

void write_svg(const Source& source, const std::filesystem::path& path) {
  check_fits(source.rows->size(), kMaxObjects, "an SVG plan");
  const files::RowChunk all = source.rows->read(0, kMaxObjects);
  Sheet sheet(source, RowCensus(source), all.rows, path);
  if (all.scenes.empty()) sheet.add_scene({}, all.rows);
  for (auto next = all.scenes.begin(); next != all.scenes.end();) {
    const auto end = std::find_if(next, all.scenes.end(), [&](std::uint64_t scene) { return scene != *next; });
    sheet.add_scene(*next,
                    {all.rows.begin() + (next - all.scenes.begin()), all.rows.begin() + (end - all.scenes.begin())});
    next = end;
  }
  sheet.close();
}

}  // namespace strew::exports
