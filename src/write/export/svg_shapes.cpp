#include "src/write/export/svg_shapes.hpp"

#include <utility>

#include "host/compile/seats.hpp"
#include "host/model/footprint.hpp"
#include "host/model/round_parts.hpp"
#include "host/model/units.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/svg_text.hpp"
#include "src/write/preview/legend.hpp"

namespace strew::exports {
namespace {

bool is_table(const model::Scene& scene, const Row& row) {
  return asset_in(scene, asset_number_of(row)).seats.style != model::SeatStyle::kNone;
}

/// True for a plane with an outline, of which some part is at the level's heights. A mesh's outline is among its walls.
bool is_room_on(const preview::Level& level, const model::Surface& surface) {
  if (surface.kind != model::SurfaceKind::kPlane) return false;
  model::Range<double> z{model::kUnlimited, -model::kUnlimited};
  for (const model::Polygon& polygon : surface.extent.outline.polygons) {
    for (const model::Point corner : polygon[0]) {
      const double height = surface.plane_height(corner);
      z = {std::min(z.min, height), std::max(z.max, height)};
    }
  }
  return surface.bounded && z.max >= level.band.min && z.min < level.band.max;
}

}  // namespace

std::string css_colour(preview::Colour colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", std::lround(colour.red), std::lround(colour.green),
                     std::lround(colour.blue));
}

SvgPen::SvgPen(const model::Scene& scene, model::Point top_left)
    : scene_(&scene), top_left_(top_left), scale_(100 * model::metres_per_unit(scene.units)) {}

std::string SvgPen::path_of(const model::Polygon& polygon) const {
  Text text;
  for (const model::Ring& ring : polygon) {
    char command = 'M';
    for (const model::Point point : ring)
      print(text, "{}{:.2f} {:.2f}", std::exchange(command, 'L'), page(point).x, page(point).y);
    if (!ring.empty()) text.push_back('Z');
  }
  return fmt::to_string(text);
}

void SvgPen::draw_region(Text& text, const model::Region& region, preview::Colour colour, double hair) const {
  print(text, "<g fill=\"{0}\" stroke=\"{0}\">\n", css_colour(colour));
  for (const model::Polygon& polygon : region.polygons)
    print(text, "<path stroke=\"none\" d=\"{}\"/>\n", path_of(polygon));
  for (const model::Capsule& capsule : region.capsules) {
    const model::Point from = page(capsule.from);
    const model::Point to = page(capsule.to);
    print(text, "<path stroke-width=\"{:.2f}\" d=\"M{:.2f} {:.2f}L{:.2f} {:.2f}\"/>\n",
          std::max(2 * capsule.radius * scale_, (from == to ? 4 : 1) * hair), from.x, from.y, to.x, to.y);
  }
  print(text, "</g>\n");
}

/// Polygons, circles and the sides of wide lines, in the style of the group about them.
void SvgPen::draw_outlines(Text& text, const model::Region& region) const {
  for (const model::Polygon& polygon : region.polygons) print(text, "<path d=\"{}\"/>\n", path_of(polygon));
  for (const model::Capsule& capsule : region.capsules) {
    if (capsule.from == capsule.to) {
      const model::Point centre = page(capsule.from);
      print(text, "<circle cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{:.2f}\"/>\n", centre.x, centre.y, capsule.radius * scale_);
    } else {
      print(text, "<path d=\"{}\"/>\n", path_of({model::inscribed(capsule, 8)}));
    }
  }
}

void SvgPen::draw_ground(Text& text, const preview::Level& level, double hair) const {
  const std::string edge = css_colour(preview::kZoneEdge);
  print(text, "<g fill=\"{}\" stroke=\"{}\">\n", css_colour(preview::kZone), edge);
  for (const model::Area& area : scene_->areas) draw_outlines(text, area.outline);
  print(text, "</g>\n");
  for (const model::Layer& layer : scene_->layers) {
    if (!layer.exclude.empty()) draw_region(text, layer.exclude, preview::kExcluded, hair);
  }
  print(text, "<g class=\"zones\" fill=\"none\" stroke=\"{}\" stroke-dasharray=\"{:.3g} {:.3g}\">\n",
        css_colour(preview::kZoneEdge.darkened()), 6 * hair, 4 * hair);
  for (const model::Zone& zone : scene_->zones) draw_outlines(text, zone.region);
  print(text, "</g>\n<g class=\"floors\" fill=\"none\" stroke=\"{}\" stroke-width=\"{:.3g}\">\n",
        css_colour(preview::kWall), 2 * hair);
  for (const model::Surface& surface : scene_->surfaces) {
    if (is_room_on(level, surface)) draw_outlines(text, surface.extent.outline);
  }
  print(text, "</g>\n");
  draw_region(text, walls_of(*scene_, level), preview::kWall, hair);
  for (const bool solid : {false, true}) {
    for (const model::Obstacle& obstacle : scene_->obstacles) {
      if (obstacle.solid == solid && level.shows(obstacle))
        draw_region(text, obstacle.region, preview::colour_of(obstacle), hair);
    }
  }
}

/// A footprint's SVG element, left open for more attributes.
std::string SvgPen::outline_of(const model::Plan& plan, const Row& row, double hair) const {
  const model::Footprint footprint = model::Footprint::of(*scene_, row);
  const double radius = plan.radius * static_cast<double>(row.scale) * scale_;
  const auto placed = [&](model::Point local) {
    return model::Point{row.x + footprint.turned(local).x, row.y + footprint.turned(local).y};
  };
  const bool is_upside_down = cross(footprint.x_axis, footprint.y_axis) < 0;
  if ((footprint.is_tilted() || is_upside_down || scene_->layers[row.layer].rests) && !is_table(*scene_, row)) {
    if (const model::Ring corners = output::outline_of(*scene_, row).corners; !corners.empty())
      return fmt::format(R"(<path d="{}")", path_of({corners}));
  }
  if (plan.form == model::Form::kSemicircle) {
    const model::Point from = page(placed({plan.radius, 0}));
    const model::Point to = page(placed({-plan.radius, 0}));
    return fmt::format(R"(<path d="M{0:.2f} {1:.2f}A{2:.2f} {2:.2f} 0 0 0 {3:.2f} {4:.2f}Z")", from.x, from.y, radius,
                       to.x, to.y);
  }
  if (plan.corners.empty()) {
    const model::Point at = page({row.x, row.y});
    return fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}")", at.x, at.y, radius > 0 ? radius : 2 * hair);
  }
  model::Ring corners = plan.corners;
  std::ranges::transform(corners, corners.begin(), placed);
  return fmt::format(R"(<path d="{}")", path_of({corners}));
}

void SvgPen::draw_object(Text& text, const Row& row, double hair) const {
  const model::Asset& asset = asset_in(*scene_, asset_number_of(row));
  print(text, "{} data-id=\"{}\"/>\n", outline_of(asset.top_face(), row, hair), +row.id);
  if (!is_table(*scene_, row)) return;
  const model::Footprint footprint = model::Footprint::of(*scene_, row);
  const double depth = asset.seats.depth * static_cast<double>(row.scale);
  const double radius = 0.45 * (depth > 0 ? std::min(depth, asset.seats.pitch) : asset.seats.pitch) * scale_;
  rules::for_each_chair(compile::seats_of(asset), static_cast<double>(row.scale), [&](const rules::Chair& chair) {
    const model::Point offset = footprint.turned({chair.at.x, chair.at.y});
    const model::Point at = page({row.x + offset.x, row.y + offset.y});
    print(text,
          "<circle class=\"seat\" fill=\"none\" stroke-opacity=\"0.4\" cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{:.2f}\"/>\n",
          at.x, at.y, radius);
  });
}

std::string SvgPen::name_of(const Row& row) const {
  const model::Layer& layer = scene_->layers[row.layer];
  const std::size_t index = list_row_of(layer, row.id);
  if (index < layer.guests().size()) return name_of_guest(layer, index);
  for (const model::Layer& seats : scene_->layers) {
    // A table is labelled as in seating.csv.
    if (seats.has_guests() && std::ranges::count(seats.parents(), +row.layer) > 0)
      return scene_->label_of(seats, {row.layer, row.id});
  }
  const std::string* name = layer.extras().name_of(index);
  return name == nullptr ? "" : *name;
}

/// A name that does not fit across its seat is turned to point at the table, where it meets no neighbour's.
void SvgPen::draw_guests_name(Text& text, const Row& row, const std::string& name) const {
  constexpr double kSeatWidth = 50;  // In centimetres: the tight pitch, less a gap.
  const model::Point at = page({row.x, row.y});
  if (const TextBlock level(name, kGuestFontSize, kSeatWidth, 2); level.size().x <= kSeatWidth) {
    level.draw(text, at);
    return;
  }
  const model::Range<double>& offset = scene_->layers[row.layer].yaw;
  const double to_table = model::yaw_of(model::attitude_of(*scene_, row)) - (offset.min + offset.max) / 2;
  TextBlock(name, kGuestFontSize, 1.6 * kSeatWidth, 4).draw(text, at, -std::remainder(to_table, 180));
}

void SvgPen::draw_label(Text& text, const Row& row, double hair) const {
  const std::string name = name_of(row);
  if (name.empty()) return;
  if (scene_->layers[row.layer].has_guests()) {
    draw_guests_name(text, row, name);
    return;
  }
  const model::Footprint footprint = model::Footprint::of(*scene_, row);
  double width = std::max(1.2 * footprint.reach * scale_, 48 * hair);
  double smallest = 10 * hair;
  model::Point middle;
  if (is_table(*scene_, row)) {
    const model::Plan& top = asset_in(*scene_, asset_number_of(row)).table;
    width = (top.corners.empty() ? 1.2 * top.radius
                                 : 1.8 * std::min(std::abs(top.corners[0].x), std::abs(top.corners[0].y))) *
            static_cast<double>(row.scale) * scale_;
    smallest = kGuestFontSize;
    if (top.form == model::Form::kSemicircle) middle = footprint.turned({0, 0.45 * top.radius});
  }
  TextBlock::fitted(name, {smallest, std::max(smallest, width / 3.6)}, width)
      .draw(text, page({row.x + middle.x, row.y + middle.y}));
}

}  // namespace strew::exports
