#include "src/write/preview/preview.hpp"

#include <fmt/format.h>

#include "kernels/core/parallel.hpp"
#include "src/write/preview/png.hpp"

namespace strew::preview {
namespace {

// In pixels.
constexpr model::Point kLargestMap{1400, 1200};
constexpr model::Point kLargestSheet{1700, 1400};  // Of several panels.
constexpr double kSmallestMapSide = 420;
constexpr int kBorder = 24;

// A picture of few objects, as a share of the usual size.
constexpr double kSizeForFew = 0.65;
constexpr double kSmallestSize = 0.15;

constexpr std::size_t kFewRows = 100;

model::Bounds bounds_to_frame(const model::Scene& scene, const std::optional<Window>& window) {
  const model::Bounds all = bounds_to_show(scene);
  if (!window) return all;
  const model::Bounds shown = bounds_of(*window).cut_to(all);
  return shown.longest_side() > 0 ? shown : can_be_framed(*window) ? bounds_of(*window) : all;
}

}  // namespace

Preview::Layout Preview::Layout::of(const model::Bounds& bounds, std::size_t panels, double size) {
  Layout best{View::of(bounds, {size * kLargestMap.x, size * kLargestMap.y}, size * kSmallestMapSide)};
  for (std::size_t columns = 1; panels > 1 && columns <= panels; ++columns) {
    const auto rows = static_cast<double>(chunk_count(panels, columns));
    const View view = View::of(
        bounds,
        {size * (kLargestSheet.x / static_cast<double>(columns) - kBorder), size * (kLargestSheet.y / rows - kBorder)},
        size * std::min(kSmallestMapSide / rows, 200.0));
    if (columns == 1 || view.pixels_per_unit > best.view.pixels_per_unit)
      best = {view, columns, chunk_count(panels, columns)};
  }
  best.tallest_legend = static_cast<int>(size * kLargestSheet.y) + 3 * kBorder;
  return best;
}

int Preview::Layout::left_of(std::size_t column) const {
  return kBorder + static_cast<int>(column) * (view.width + kBorder);
}

int Preview::Layout::top_of(std::size_t row) const { return kBorder + static_cast<int>(row) * (view.height + kBorder); }

std::uint64_t Preview::Layout::bytes(std::size_t panels) const {
  constexpr std::uint64_t kMegabyte = 1 << 20;
  const auto paged = [&](std::uint64_t bytes) { return bytes + std::min(bytes, 2 * kMegabyte); };  // Huge pages.
  const std::uint64_t map = view.index_of(0, view.height);
  const std::uint64_t page = static_cast<std::uint64_t>(left_of(columns) + kLegendWidth + kBorder) *
                             static_cast<std::uint64_t>(std::max(top_of(rows) + kBorder, tallest_legend));
  const std::uint64_t panel = paged(4 * map) + paged(16 * map) + kMegabyte;  // Objects, density and dots.
  const std::uint64_t terrain = paged(8 * map) + 16 * map;  // Its tops, and thinned heights and classes.
  return kMegabyte + panels * panel + paged(4 * page) + std::max(terrain, kMaxPngBytes * page);
}

Preview::Preview(const model::Scene& scene, const std::optional<Window>& window, std::uint64_t memory)
    : scene_(&scene), palette_(scene) {
  for (const model::Asset& asset : scene.assets) reaches_.push_back(asset.top_face().reach());
  const model::Bounds bounds = bounds_to_frame(scene, window);
  levels_ = find_levels(scene, bounds);
  for (double size = 1;; size *= 0.95) {
    for_many_ = Layout::of(bounds, levels_.size(), size);
    for_few_ = Layout::of(bounds, levels_.size(), std::min(size, kSizeForFew));
    for_few_.tallest_legend = for_many_.tallest_legend;
    if (memory == 0 || bytes() <= memory || size <= kSmallestSize) break;
  }
}

void Preview::add(std::span<const Row> rows) {
  if (panels_.empty() && first_rows_.size() + rows.size() <= kFewRows) {
    first_rows_.insert(first_rows_.end(), rows.begin(), rows.end());
    return;
  }
  if (panels_.empty()) panels_ = panels_of_first_rows(for_many_.view);
  draw(rows, panels_);
}

std::string Preview::finish(const Summary& summary, std::span<const CutOff> cut_off) const {
  return panels_.empty() ? page_of(panels_of_first_rows(for_few_.view), for_few_, summary, cut_off)
                         : page_of(panels_, for_many_, summary, cut_off);
}

std::vector<Panel> Preview::panels_of_first_rows(const View& view) const {
  std::vector<Panel> panels;
  panels.reserve(levels_.size());
  for (const Level& level : levels_) panels.emplace_back(*scene_, view, level);
  draw(first_rows_, panels);
  return panels;
}

void Preview::draw(std::span<const Row> rows, std::span<Panel> panels) const {
  for (const Row& row : rows) {
    const double reach = row.asset < 0 ? 0 : reaches_[static_cast<std::size_t>(row.asset)];
    panels[level_of(*scene_, levels_, row)].add(row, reach, palette_.colour_of(row.layer, row.asset));
  }
}

std::string Preview::page_of(std::span<const Panel> panels, const Layout& layout, const Summary& summary,
                             std::span<const CutOff> cut_off) const {
  const int right = layout.left_of(layout.columns);
  const int foot = layout.top_of(layout.rows) + kBorder;
  const auto legend_on = [&](Canvas& canvas) {
    return draw_legend(canvas, {1.0 * right, kBorder / 2.0}, *scene_, palette_, summary,
                       std::ranges::any_of(panels, &Panel::shaded), !cut_off.empty());
  };
  Canvas nothing(0, 0);
  Canvas page(right + kLegendWidth + kBorder, std::max(foot, std::min(legend_on(nothing), layout.tallest_legend)));
  page.clear(kPaper);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const int left = layout.left_of(i % layout.columns);
    const int top = layout.top_of(i / layout.columns);
    Canvas map = page.part(left, top, layout.view.width, layout.view.height);
    panels[i].draw(map, cut_off);
    if (panels.size() == 1) break;
    draw_caption(page, {1.0 * left, top - 5.0}, fmt::format("floor at {:.4g} {}", levels_[i].z + 0, scene_->units));
  }
  draw_scale_bar(page, {kBorder, foot - 0.75 * kBorder}, right - kBorder, layout.view.pixels_per_unit, scene_->units);
  legend_on(page);
  return page.encode();
}

}  // namespace strew::preview
