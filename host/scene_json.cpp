#include "host/scene_json.hpp"

#include <nlohmann/json.hpp>

#include "host/version.hpp"

namespace strew::model {

// These names are the stored format. A field that is added later must have a default for older folders.

using Json = nlohmann::json;

// nlohmann::json finds the next four by their arguments' namespace, so they cannot be anonymous.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static void to_json(Json& json, const Point& point) { json = Json::array({point.x, point.y}); }
static void from_json(const Json& json, Point& point) { point = {json.at(0), json.at(1)}; }

template <typename T>
static void to_json(Json& json, const Range<T>& range) {
  json = Json::array({range.least, range.most});
}

template <typename T>
static void from_json(const Json& json, Range<T>& range) {
  range = {json.at(0), json.at(1)};
}
// NOLINTEND(misc-use-anonymous-namespace)

// NOLINTBEGIN: the library's macros.
NLOHMANN_JSON_SERIALIZE_ENUM(Form, {{Form::kPoint, "point"},
                                    {Form::kDisc, "disc"},
                                    {Form::kRectangle, "rectangle"},
                                    {Form::kSemicircle, "semicircle"},
                                    {Form::kPolygon, "polygon"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Request,
                             {{Request::kCount, "count"}, {Request::kDensity, "density"}, {Request::kFill, "fill"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Measure, {{Measure::kCenter, "center"}, {Measure::kFootprint, "footprint"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Target,
                             {{Target::kObstacle, "obstacle"}, {Target::kZone, "zone"}, {Target::kLayer, "layer"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capsule, from, to, radius)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, polygons, capsules, slack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Area, outline, round_parts, bulge, is_one_capsule)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Obstacle, name, region, pad, solid, tags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Zone, name, region)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Asset, name, form, radius, corners, z, model, class_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Distance, distance, measure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Relation, target, index, by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Weight, asset, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, name, areas, exclude, contain_pivot, margin, assets, request, count, density,
                                   spacing, collides, keep_away, within, yaw, scale, attempts, relax, required)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scene, units, crs, obstacles, zones, areas, assets, layers)
// NOLINTEND

}  // namespace strew::model

namespace strew {
namespace {

bool indices_are_sound(const model::Scene& scene, const model::Layer& layer, std::size_t index) {
  const auto sound = [&](const model::Relation& relation) {
    if (relation.target == model::Target::kLayer) return relation.index < index;
    return relation.index < (relation.target == model::Target::kZone ? scene.zones.size() : scene.obstacles.size());
  };
  return !layer.areas.empty() && std::ranges::max(layer.areas) < scene.areas.size() &&
         std::ranges::all_of(
             layer.assets, [&](const model::Weight& used) { return used.asset < scene.assets.size(); }) &&
         std::ranges::all_of(layer.keep_away, sound) && std::ranges::all_of(layer.within, sound);
}

}  // namespace

std::string scene_to_json(const model::Scene& scene) {
  model::Json json = scene;
  json["strew"] = kFormat;
  return json.dump() + "\n";
}

model::Scene scene_from_json(std::string_view text, const std::string& file) {
  model::Scene scene;
  try {
    model::Json::parse(text).get_to(scene);
  } catch (const model::Json::exception& error) {
    throw InputError({file}, std::string("is damaged: ") + error.what());
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    if (!indices_are_sound(scene, scene.layers[i], i)) throw InputError({file}, "is damaged: an index is out of range");
  }
  return scene;
}

nlohmann::ordered_json describe(const model::Asset& asset) {
  nlohmann::ordered_json json{{"name", asset.name}, {"footprint", model::Json(asset.form)}};
  if (asset.form == model::Form::kDisc) json["radius"] = asset.radius;
  if (asset.form == model::Form::kSemicircle) json["semicircle"] = asset.radius;
  if (asset.form == model::Form::kRectangle)
    json["size"] = {2 * std::abs(asset.corners[0].x), 2 * std::abs(asset.corners[0].y)};
  if (!asset.corners.empty()) json["polygon"] = model::Json(asset.corners);
  json["z"] = {asset.z.least, asset.z.most};
  json["height"] = asset.z.most - asset.z.least;
  if (!asset.model.empty()) json["model"] = asset.model;
  if (!asset.class_name.empty()) json["class"] = asset.class_name;
  return json;
}

}  // namespace strew
