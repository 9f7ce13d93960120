#include "src/write/viewer/ground.hpp"

#include <nlohmann/json.hpp>

#include "host/model/units.hpp"
#include "src/write/export/svg_shapes.hpp"
#include "src/write/preview/legend.hpp"
#include "src/write/viewer/row_blocks.hpp"

namespace strew::viewer {
namespace {

using exports::css_colour;
using Json = nlohmann::json;

/// Writes points from an origin and to a tenth of a millimetre or so, which keeps a town's worth short.
class Shapes {
 public:
  Shapes(const model::Scene& scene, model::Point origin)
      : origin_(origin), steps_(std::pow(10, std::ceil(std::log10(1e4 * model::metres_per_unit(scene.units))))) {}

  Json of(const model::Region& region, preview::Colour fill) const {
    Json shapes = Json::array();
    for (const model::Polygon& polygon : region.polygons) {
      Json rings = Json::array();
      for (const model::Ring& ring : polygon) rings.push_back(flat(ring));
      shapes.push_back({{"rings", std::move(rings)}});
    }
    for (const model::Capsule& capsule : region.capsules)
      shapes.push_back({{"line", flat({capsule.from, capsule.to})}, {"radius", capsule.radius}});
    return {{"shapes", std::move(shapes)}, {"fill", css_colour(fill)}};
  }

 private:
  Json flat(const model::Ring& ring) const {
    Json numbers = Json::array();
    for (const model::Point point : ring) {
      for (const double offset : {point.x - origin_.x, point.y - origin_.y})
        numbers.push_back(std::round(offset * steps_) / steps_);
    }
    return numbers;
  }

  model::Point origin_;
  double steps_;  // Rounding steps in one unit of the scene.
};

/// The picture is white where it changes nothing, and the page multiplies by it.
Json describe_relief(const model::Scene& scene, const preview::Level& level, const model::Bounds& bounds) {
  const double side = level.is_one_of_several() ? 900 : 1800;
  const preview::View view = preview::View::of(bounds, {side, side}, 1);
  preview::Canvas canvas(view.width, view.height);
  canvas.clear(preview::kPaper);
  preview::shade_terrain(canvas, view, scene, level);
  const model::Bounds covered{{view.top_left.x, view.top_left.y - view.height / view.pixels_per_unit},
                              {view.top_left.x + view.width / view.pixels_per_unit, view.top_left.y}};
  return {{"shading", base64(canvas.encode())}, {"bounds", describe(covered)}};
}

Json describe_zones(const model::Scene& scene, const Shapes& shapes) {
  Json zones = Json::array();
  for (const model::Area& area : scene.areas)
    zones.emplace_back(shapes.of(area.outline, preview::kZone))["edge"] = css_colour(preview::kZoneEdge);
  for (const model::Layer& layer : scene.layers) zones.push_back(shapes.of(layer.exclude, preview::kExcluded));
  return zones;
}

Json describe_obstacles(const model::Scene& scene, const std::vector<preview::Level>& levels, const Shapes& shapes) {
  Json obstacles = Json::array();
  for (const bool solid : {false, true}) {
    for (const model::Obstacle& obstacle : scene.obstacles) {
      if (obstacle.solid != solid) continue;
      Json& on = obstacles.emplace_back(shapes.of(obstacle.region, preview::colour_of(obstacle)))["panels"] =
          Json::array();
      for (std::size_t i = 0; i < levels.size(); ++i) {
        if (levels[i].shows(obstacle)) on.push_back(i);
      }
    }
  }
  return obstacles;
}

}  // namespace

Json describe(const model::Bounds& bounds) { return {bounds.low.x, bounds.low.y, bounds.high.x, bounds.high.y}; }

Json describe_ground(const model::Scene& scene, const std::vector<preview::Level>& levels,
                     const model::Bounds& bounds) {
  const model::Point origin{std::round(bounds.low.x), std::round(bounds.low.y)};
  const Shapes shapes(scene, origin);
  Json ground{{"origin", {origin.x, origin.y}},
              {"background", css_colour(preview::kGround)},
              {"zones", describe_zones(scene, shapes)},
              {"obstacles", describe_obstacles(scene, levels, shapes)}};
  for (const preview::Level& level : levels) {
    Json& entry =
        ground["panels"].emplace_back(scene.is_flat() ? Json::object() : describe_relief(scene, level, bounds));
    entry["walls"] = shapes.of(preview::walls_of(scene, level), preview::kWall);
  }
  return ground;
}

}  // namespace strew::viewer
