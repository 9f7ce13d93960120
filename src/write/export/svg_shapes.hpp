// The elements of an SVG plan.
#pragma once

#include "src/write/export/text_file.hpp"
#include "src/write/preview/canvas.hpp"
#include "src/write/preview/levels.hpp"

namespace strew::exports {

/// The size of every guest's name, in centimetres: four lines fit between two seats.
inline constexpr double kGuestFontSize = 11;

/// Draws on a page whose unit is a centimetre of the scene, whatever the scene's own. Renderers work in floats, so the
/// page starts at the plan's top left corner.
class SvgPen {
 public:
  SvgPen(const model::Scene& scene, model::Point top_left);

  const model::Scene& scene() const { return *scene_; }
  double scale() const { return scale_; }
  model::Point page(model::Point point) const {
    return {(point.x - top_left_.x) * scale_, (top_left_.y - point.y) * scale_};
  }

  /// The floors, zones, obstacles and walls of a level. `hair` is the width of a thin line.
  void draw_ground(Text& text, const preview::Level& level, double hair) const;

  /// Draws an object's footprint, or a table's top and seats.
  void draw_object(Text& text, const Row& row, double hair) const;

  /// Draws the name of a guest, a listed point or a table.
  void draw_label(Text& text, const Row& row, double hair) const;

 private:
  std::string path_of(const model::Polygon& polygon) const;
  std::string outline_of(const model::Plan& plan, const Row& row, double hair) const;
  void draw_region(Text& text, const model::Region& region, preview::Colour colour, double hair) const;
  void draw_outlines(Text& text, const model::Region& region) const;
  void draw_guests_name(Text& text, const Row& row, const std::string& name) const;
  std::string name_of(const Row& row) const;

  const model::Scene* scene_;
  model::Point top_left_;
  double scale_;
};

/// A colour as #rrggbb.
std::string css_colour(preview::Colour colour);

}  // namespace strew::exports
