#include "src/write/export/svg_shapes.hpp"

#include <utility>

#include "host/compile/seats.hpp"
#include "host/model/footprint.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/geometry/placed_outline.hpp"
#include "src/write/export/extra_columns.hpp"
#include "src/write/export/quoting.hpp"
#include "src/write/preview/legend.hpp"

namespace strew::exports {
namespace {

bool is_table(const model::Scene& scene, const Row& row) {
  return asset_in(scene, asset_number_of(row)).seats.style != model::SeatStyle::kNone;
}

double letters_in(std::string_view text) {
  return static_cast<double>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// Where to break a name into two lines: after the space nearest its middle. 0: nowhere.
std::size_t break_in(std::string_view name) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < name.size(); ++i) {
    if (name[i - 1] == ' ' && std::max(i, name.size() - i) < std::max(best, name.size() - best)) best = i;
  }
  return name.size() > 8 ? best : 0;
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

void SvgPen::draw_ground(Text& text, const preview::Level& level, double hair) const {
  const std::string edge = css_colour(preview::kZoneEdge);
  for (const model::Area& area : scene_->areas) {
    for (const model::Polygon& polygon : area.outline.polygons)
      print(text, "<path fill=\"{}\" stroke=\"{}\" d=\"{}\"/>\n", css_colour(preview::kZone), edge, path_of(polygon));
    for (const model::Capsule& circle : area.outline.capsules) {
      const model::Point centre = page(circle.from);
      print(text, "<circle fill=\"{}\" stroke=\"{}\" cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{:.2f}\"/>\n",
            css_colour(preview::kZone), edge, centre.x, centre.y, circle.radius * scale_);
    }
  }
  for (const model::Layer& layer : scene_->layers) {
    if (!layer.exclude.empty()) draw_region(text, layer.exclude, preview::kExcluded, hair);
  }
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
    print(text, "<circle class=\"seat\" fill=\"none\" cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{:.2f}\"/>\n", at.x, at.y,
          radius);
  });
}

std::string SvgPen::name_of(const Row& row) const {
  const model::Layer& layer = scene_->layers[row.layer];
  const std::size_t index = list_row_of(layer, row.id);
  if (layer.has_guests() && index < layer.guests().size()) {
    const std::vector<std::string>& columns = layer.extras().columns;
    const auto column =
        static_cast<std::size_t>(std::ranges::find(columns, "name", files::lower_case) - columns.begin());
    const bool named = index < layer.extras().rows.size() && column < layer.extras().rows[index].size() &&
                       !layer.extras().rows[index][column].empty();
    return named ? layer.extras().rows[index][column] : layer.guests()[index].name;
  }
  for (const model::Layer& seats : scene_->layers) {
    // A table is labelled as in seating.csv.
    if (seats.has_guests() && std::ranges::count(seats.parents(), +row.layer) > 0)
      return scene_->label_of(seats, {row.layer, row.id});
  }
  const std::string* name = layer.extras().name_of(index);
  return name == nullptr ? "" : *name;
}

void SvgPen::draw_label(Text& text, const Row& row, double hair) const {
  constexpr double kSeatWidth = 54;     // In centimetres: the tight pitch, less a gap.
  constexpr double kLetterWidth = 0.6;  // As a share of the font's size.
  const std::string name = as_utf8(name_of(row));
  if (name.empty()) return;
  const model::Footprint footprint = model::Footprint::of(*scene_, row);
  const bool seated = scene_->layers[row.layer].has_guests();
  double width = seated ? kSeatWidth : std::max(1.2 * footprint.reach * scale_, 48 * hair);
  model::Point middle;
  if (is_table(*scene_, row)) {
    const model::Plan& top = asset_in(*scene_, asset_number_of(row)).table;
    width = (top.corners.empty() ? 1.2 * top.radius
                                 : 1.8 * std::min(std::abs(top.corners[0].x), std::abs(top.corners[0].y))) *
            static_cast<double>(row.scale) * scale_;
    if (top.form == model::Form::kSemicircle) middle = footprint.turned({0, 0.45 * top.radius});
  }
  const std::string_view first = std::string_view(name).substr(0, break_in(name));
  const std::string_view second = std::string_view(name).substr(first.size());
  const double size = width / (kLetterWidth * std::max({letters_in(first) - 1, letters_in(second), 6.0}));
  const model::Point at = page({row.x + middle.x, row.y + middle.y});
  print(text, R"(<text x="{:.2f}" y="{:.2f}" font-size="{:.2f}">)", at.x, at.y + (first.empty() ? 0.35 : -0.2) * size,
        size);
  if (first.empty()) {
    print(text, "{}</text>\n", xml_text(second));
  } else {
    print(text, "{}<tspan x=\"{:.2f}\" dy=\"{:.2f}\">{}</tspan></text>\n", xml_text(first), at.x, 1.1 * size,
          xml_text(second));
  }
}

}  // namespace strew::exports
