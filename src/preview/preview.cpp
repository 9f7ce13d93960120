#include "src/preview/preview.hpp"

#include <cmath>

#include "src/output/outline.hpp"

namespace strew::preview {
namespace {

// In pixels.
constexpr double kWidestMap = 1400;
constexpr double kTallestMap = 1200;
constexpr double kSmallestMapSide = 420;
constexpr int kBorder = 24;
constexpr double kSmallestFootprint = 1.2;  // Its reach. Smaller ones are specks.
constexpr double kSmallestOutlined = 4;

}  // namespace

Preview::View Preview::View::of(const model::Scene& scene) {
  model::Bounds bounds;
  for (const model::Area& area : scene.areas) bounds.add(area.outline);
  if (bounds.empty()) bounds.add({}, 1);
  const double rim = 0.03 * std::max({bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y, 1e-6});
  const model::Point extent{bounds.high.x - bounds.low.x + 2 * rim, bounds.high.y - bounds.low.y + 2 * rim};
  const double scale = std::min(kWidestMap / extent.x, kTallestMap / extent.y);
  const model::Point size{std::max(extent.x * scale, kSmallestMapSide), std::max(extent.y * scale, kSmallestMapSide)};
  return {{(bounds.low.x + bounds.high.x - size.x / scale) / 2, (bounds.low.y + bounds.high.y + size.y / scale) / 2},
          scale,
          static_cast<int>(size.x),
          static_cast<int>(size.y)};
}

model::Polygon Preview::View::pixels(model::Polygon polygon) const {
  for (model::Ring& ring : polygon) {
    for (model::Point& point : ring) point = pixel(point);
  }
  return polygon;
}

Preview::Preview(const model::Scene& scene)
    : scene_(&scene),
      view_(View::of(scene)),
      palette_(scene),
      objects_(view_.width, view_.height),
      specks_(view_.width, view_.height) {}

void Preview::draw_object(const Row& row) {
  const model::Point at = view_.pixel({row.x, row.y});
  const Colour colour = palette_.colour_of(row.layer, row.asset);
  const double reach = row.asset < 0 ? 0
                                     : scene_->assets[static_cast<std::size_t>(row.asset)].reach() *
                                           static_cast<double>(row.scale) * view_.pixels_per_unit;
  if (reach < kSmallestFootprint) {
    specks_.add(at, colour);
    return;
  }
  const output::Outline outline = output::outline_of(*scene_, row);
  if (outline.corners.empty()) {
    if (reach >= kSmallestOutlined) objects_.fill_capsule({at, at, reach}, colour.darkened());
    objects_.fill_capsule({at, at, reach >= kSmallestOutlined ? reach - 1 : reach}, colour);
  } else {
    const model::Polygon polygon = view_.pixels({outline.corners});
    objects_.fill_polygon(polygon, colour);
    if (reach >= 2 * kSmallestOutlined) objects_.stroke(polygon, 1, colour.darkened());
  }
}

void Preview::add(std::span<const Row> rows) {
  for (const Row& row : rows) draw_object(row);
}

void Preview::draw_region(Canvas& canvas, const model::Region& region, Colour colour) const {
  for (const model::Polygon& polygon : region.polygons) canvas.fill_polygon(view_.pixels(polygon), colour);
  for (const model::Capsule& capsule : region.capsules) {
    const double least = capsule.radius == 0 && capsule.from == capsule.to ? 2 : 0.35;  // So that it shows at all.
    canvas.fill_capsule(
        {view_.pixel(capsule.from), view_.pixel(capsule.to), std::max(capsule.radius * view_.pixels_per_unit, least)},
        colour);
  }
}

void Preview::draw_ground(Canvas& canvas) const {
  canvas.fill_rectangle({}, {kWidestMap, kTallestMap}, kGround);
  for (const model::Area& area : scene_->areas) draw_region(canvas, area.outline, kZone);
  for (const model::Layer& layer : scene_->layers) draw_region(canvas, layer.exclude, kExcluded);
  for (const model::Area& area : scene_->areas) {
    for (const model::Polygon& polygon : area.outline.polygons) canvas.stroke(view_.pixels(polygon), 1, kZoneEdge);
  }
  for (const bool solid : {false, true}) {
    for (const model::Obstacle& obstacle : scene_->obstacles) {
      if (obstacle.solid == solid) draw_region(canvas, obstacle.region, colour_of(obstacle));
    }
  }
}

std::string Preview::finish(const Summary& summary) const {
  Canvas map(view_.width, view_.height);
  draw_ground(map);
  specks_.draw(map);
  map.paste(objects_, 0, 0);

  Canvas page(view_.width + kLegendWidth + 3 * kBorder, view_.height + 3 * kBorder);
  const model::Point size{static_cast<double>(page.width()), static_cast<double>(page.height())};
  page.fill_rectangle({}, size, kPaper);
  page.paste(map, kBorder, kBorder);
  draw_scale_bar(page, {kBorder, size.y - 0.75 * kBorder}, view_.pixels_per_unit, scene_->units);
  draw_legend(page, {size.x - kLegendWidth - kBorder, kBorder / 2.0}, *scene_, palette_, summary, specks_.shaded());
  return page.encode();
}

}  // namespace strew::preview
