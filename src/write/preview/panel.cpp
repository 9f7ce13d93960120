#include "src/write/preview/panel.hpp"

#include "host/model/footprint.hpp"
#include "host/model/round_parts.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/write/preview/ground_pixels.hpp"

namespace strew::preview {
namespace {

// In pixels.
constexpr double kSmallestFootprint = 1.2;  // An object of smaller reach is a speck.
constexpr double kSmallestOutlined = 4;

}  // namespace

void Panel::add(const Row& row, double asset_reach, Colour colour) {
  const model::Point at = view_.pixel({row.x, row.y});
  const model::Layer& layer = scene_->layers[row.layer];
  const bool is_upright = !layer.rests && !layer.is_free();
  const double reach = view_.pixels_per_unit * (is_upright ? asset_reach * static_cast<double>(row.scale)
                                                           : model::Footprint::of(*scene_, row).reach);
  if (reach < kSmallestFootprint) {
    specks_.add(at, colour);
    return;
  }
  Canvas& objects = objects_ ? *objects_ : objects_.emplace(view_.width, view_.height);
  const output::Outline outline = is_upright ? output::top_face_of(*scene_, row) : output::outline_of(*scene_, row);
  if (outline.corners.empty()) {
    if (reach >= kSmallestOutlined) objects.fill_capsule({at, at, reach}, colour.darkened());
    objects.fill_capsule({at, at, reach >= kSmallestOutlined ? reach - 1 : reach}, colour);
  } else {
    const model::Polygon polygon = view_.pixels({outline.corners});
    objects.fill_polygon(polygon, colour);
    if (reach >= 2 * kSmallestOutlined) objects.stroke(polygon, 1, colour.darkened());
  }
}

void Panel::draw_region(Canvas& canvas, const model::Region& region, Colour colour) const {
  for (const model::Polygon& polygon : region.polygons) canvas.fill_polygon(view_.pixels(polygon), colour);
  for (const model::Capsule& capsule : region.capsules) {
    const double min = capsule.radius == 0 && capsule.from == capsule.to ? 2 : 0.35;  // Keeps a thin shape visible.
    canvas.fill_capsule(
        {view_.pixel(capsule.from), view_.pixel(capsule.to), std::max(capsule.radius * view_.pixels_per_unit, min)},
        colour);
  }
}

void Panel::hatch(Canvas& canvas, const CutOff& piece) const {
  constexpr int kPitch = 7;
  Patch::in(view_, piece.bounds).for_each([&](int column, int row) {
    if ((column + row) % kPitch < 2 &&
        cross(piece.edge.to - piece.edge.from, view_.middle_of(column, row) - piece.edge.from) >= 0)
      canvas.blend(column, column + 1, row, kCutOff, 1);
  });
}

void Panel::draw_ground(Canvas& canvas, std::span<const CutOff> cut_off) const {
  canvas.clear(kGround);
  for (const model::Area& area : scene_->areas) draw_region(canvas, area.outline, kZone);
  for (const model::Layer& layer : scene_->layers) draw_region(canvas, layer.exclude, kExcluded);
  for (const model::Area& area : scene_->areas) {
    for (const model::Polygon& polygon : area.outline.polygons) canvas.stroke(view_.pixels(polygon), 1, kZoneEdge);
    for (const model::Capsule& circle : area.outline.capsules)
      canvas.stroke(view_.pixels({model::inscribed(circle, 16)}), 1, kZoneEdge);
  }
  shade_terrain(canvas, view_, *scene_, level_);
  for (const CutOff& piece : cut_off) {
    if (level_.holds(piece.z)) hatch(canvas, piece);
  }
  for_each_wall(*scene_, level_, [&](const model::Ring& points) {
    points.size() == 2 ? canvas.fill_capsule({view_.pixel(points[0]), view_.pixel(points[1]), 0.5}, kZoneEdge)
                       : canvas.stroke(view_.pixels({points}), 1.2, kWall);
  });
  for (const bool solid : {false, true}) {
    for (const model::Obstacle& obstacle : scene_->obstacles) {
      if (obstacle.solid == solid && level_.shows(obstacle)) draw_region(canvas, obstacle.region, colour_of(obstacle));
    }
  }
}

void Panel::draw(Canvas& canvas, std::span<const CutOff> cut_off) const {
  draw_ground(canvas, cut_off);
  specks_.draw(canvas);
  if (objects_) canvas.paste(*objects_);
}

}  // namespace strew::preview
