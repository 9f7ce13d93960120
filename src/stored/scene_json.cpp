#include "src/stored/scene_json.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "host/base/digest.hpp"
#include "host/base/version.hpp"
#include "src/stored/scene_checks.hpp"
#include "src/stored/stored_request.hpp"
#include "src/stored/stored_shapes.hpp"

/// Lists of these are stored as they lie in memory.
template <typename T>
  requires std::same_as<T, float> || std::same_as<T, strew::model::Point3> || std::same_as<T, strew::model::Face> ||
           std::same_as<T, strew::model::Rim> || std::same_as<T, strew::model::ListedPoint>
struct nlohmann::adl_serializer<std::vector<T>> {
  static void to_json(json& stored, const std::vector<T>& items) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(items.data());
    stored = json::binary({bytes, bytes + items.size() * sizeof(T)});
  }

  static void from_json(const json& stored, std::vector<T>& items) {
    items.resize(stored.get_binary().size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), stored.get_binary().data(), items.size() * sizeof(T));
  }
};

namespace strew {
namespace {

/// Longer lists of capsules, and polygons of more corners, are too large for JSON: it takes ten times their memory.
constexpr std::size_t kMaxCapsulesAsText = 1 << 12;
constexpr std::size_t kMaxCornersAsText = 1 << 16;

bool is_large(const std::vector<model::Capsule>& capsules) { return capsules.size() > kMaxCapsulesAsText; }

bool is_large(const std::vector<model::Polygon>& polygons) {
  std::size_t corners = 0;
  for (const model::Polygon& polygon : polygons) {
    for (const model::Ring& ring : polygon) corners += ring.size();
  }
  return corners > kMaxCornersAsText;
}

/// A large list is left out here, and goes straight to the file of arrays.
template <typename T>
struct ShapeListSerializer {
  static void to_json(nlohmann::json& stored, const std::vector<T>& items) {
    stored = is_large(items) ? nlohmann::json::object() : nlohmann::json::array();
    if (stored.is_object()) return;
    for (const T& item : items) stored.emplace_back(item);
  }

  static void from_json(const nlohmann::json& stored, std::vector<T>& items) {
    items.clear();
    if (stored.contains("start")) return;
    for (const nlohmann::json& item : stored.get_ref<const nlohmann::json::array_t&>()) items.push_back(item.get<T>());
  }
};

}  // namespace
}  // namespace strew

template <>
struct nlohmann::adl_serializer<std::vector<strew::model::Capsule>>
    : strew::ShapeListSerializer<strew::model::Capsule> {};

template <>
struct nlohmann::adl_serializer<std::vector<strew::model::Polygon>>
    : strew::ShapeListSerializer<strew::model::Polygon> {};

namespace strew::model {

// These names are the stored format. A field that is added later must have a default for older folders.

using Json = nlohmann::json;

// nlohmann::json finds the next few by their arguments' namespace, so they cannot be anonymous.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static void to_json(Json& json, const Point& point) { json = Json::array({point.x, point.y}); }
static void from_json(const Json& json, Point& point) { point = {json.at(0), json.at(1)}; }

static void to_json(Json& json, const Point3& point) { json = Json::array({point.x, point.y, point.z}); }
static void from_json(const Json& json, Point3& point) { point = {json.at(0), json.at(1), json.at(2)}; }

template <typename T>
static void to_json(Json& json, const Range<T>& range) {
  json = Json::array({range.min, range.max});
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
NLOHMANN_JSON_SERIALIZE_ENUM(SurfaceKind, {{SurfaceKind::kPlane, "plane"},
                                           {SurfaceKind::kHeightmap, "heightmap"},
                                           {SurfaceKind::kMesh, "mesh"},
                                           {SurfaceKind::kNavMesh, "navmesh"}})
NLOHMANN_JSON_SERIALIZE_ENUM(LevelPick, {{LevelPick::kHighest, "highest"},
                                         {LevelPick::kLowest, "lowest"},
                                         {LevelPick::kAll, "all"},
                                         {LevelPick::kNumbered, "numbered"},
                                         {LevelPick::kParents, "parents"}})
NLOHMANN_JSON_SERIALIZE_ENUM(SeatStyle, {{SeatStyle::kNone, "none"},
                                         {SeatStyle::kRound, "round"},
                                         {SeatStyle::kRect, "rect"},
                                         {SeatStyle::kSemi, "semi"},
                                         {SeatStyle::kMainTable, "main_table"}})
NLOHMANN_JSON_SERIALIZE_ENUM(FaceTo,
                             {{FaceTo::kNothing, "nothing"}, {FaceTo::kPoint, "point"}, {FaceTo::kLayer, "layer"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Measure, {{Measure::kCenter, "center"}, {Measure::kFootprint, "footprint"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Target,
                             {{Target::kObstacle, "obstacle"}, {Target::kZone, "zone"}, {Target::kLayer, "layer"}})
#define STREW_STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
STREW_STORED(Capsule, from, to, radius)
STREW_STORED(Region, polygons, capsules, slack)
STREW_STORED(Area, outline, round_parts, bulge, is_one_capsule)
STREW_STORED(PixelMap, origin, scale, order, terms)
STREW_STORED(Raster, map, outline, columns, rows, values)
STREW_STORED(PixelRect, column, row, columns, rows)
STREW_STORED(PieceSize, columns, rows)
STREW_STORED(ClassName, value, name)
STREW_STORED(Part, group, material)
STREW_STORED(Mesh, vertices, faces, rims, caps)
STREW_STORED(Surface, name, kind, file, origin, gradient, bounded, extent, heights, triangles, mesh, parts, classes,
             class_names, nogo)
STREW_STORED(FloorName, surface, group)
STREW_STORED(Floors, names, pick, numbers, groups, other_groups)
STREW_STORED(Context, radius, elevation, require, avoid)
STREW_STORED(GroundConstraints, floors, hints, by_pivot, embed, align, max_gap, max_sink, slope, altitude, headroom,
             mask, context)
STREW_STORED(Obstacle, name, region, pad, solid, tags, z)
STREW_STORED(Zone, name, region)
STREW_STORED(Plan, form, radius, corners)
STREW_STORED(Seats, style, pitch, depth, count)
STREW_STORED(Asset, name, form, radius, corners, z, model, class_name, rotate, mesh, y_up, unit_scale, seats, table,
             shape)
STREW_STORED(Distance, distance, measure)
STREW_STORED(Relation, target, index, by)
STREW_STORED(Weight, asset, weight)
STREW_STORED(Extras, columns, rows, name_column)
STREW_STORED(Facing, to, point, layer)
STREW_STORED(TableName, layer, id)
STREW_STORED(Guest, name, id, group, link, avoids, pinned, pin)
STREW_STORED(Layer, name, areas, sources, exclude, contain_pivot, margin, assets, spacing, collides, keep_away, within,
             yaw, scale, attempts, relax, required, ground_constraints, face)
STREW_STORED(Scene, units, crs, surfaces, level_gap, obstacles, zones, areas, assets, layers)
// NOLINTEND

}  // namespace strew::model

namespace strew {

// NOLINTBEGIN: the library's macros.
STREW_STORED(StoredLattice, origin, step, shape, rotation)
STREW_STORED(StoredRequest, request, count, density, parents, inherits_zone, radius, is_total, points, point_floors,
             lattice, jitter, packed, has_guests, guests, extras)
// NOLINTEND

namespace {

using model::Json;

/// `size` counts what `write` has been given.
void move_arrays_out(Json& json, const ArrayWriter& write, const std::uint64_t& size) {
  if (json.is_binary()) {
    const std::uint64_t first = size;
    write({reinterpret_cast<const char*>(json.get_binary().data()), json.get_binary().size()});
    json = {{"bytes", {first, size}}};
  } else if (json.is_structured()) {
    for (Json& item : json) move_arrays_out(item, write, size);
  }
}

void move_arrays_in(Json& json, const ArrayReader& arrays) {
  if (json.is_object() && json.size() == 1 && json.contains("bytes") && json["bytes"].is_array()) {
    const std::uint64_t end = std::min(json["bytes"].at(1).get<std::uint64_t>(), arrays.size);
    const std::uint64_t first = std::min(json["bytes"].at(0).get<std::uint64_t>(), end);
    std::vector<std::uint8_t> bytes(end - first);
    if (first < end) arrays.read(first, std::as_writable_bytes(std::span(bytes)));
    json = Json::binary(std::move(bytes));
  } else if (json.is_structured()) {
    for (Json& item : json) move_arrays_in(item, arrays);
  }
}

/// Calls `visit(raster, place)` for each, with its place in the JSON.
template <typename Scene, typename Visit>
void for_each_raster(Scene& scene, Visit visit) {
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    visit(scene.surfaces[i].heights, Json::json_pointer("/surfaces") / i / "heights");
    visit(scene.surfaces[i].classes, Json::json_pointer("/surfaces") / i / "classes");
  }
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    visit(scene.layers[i].ground_constraints.mask, Json::json_pointer("/layers") / i / "footing" / "mask");
}

/// Calls `visit(list, place)` for each list of polygons or capsules.
template <typename Scene, typename Visit>
void for_each_shape_list(Scene& scene, Visit visit) {
  using Place = Json::json_pointer;
  const auto visit_region = [&](auto& region, const Place& place) {
    visit(region.polygons, place / "polygons");
    visit(region.capsules, place / "capsules");
  };
  const auto visit_area = [&](auto& area, const Place& place) {
    visit_region(area.outline, place / "outline");
    visit(area.round_parts, place / "round_parts");
  };
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i)
    visit_area(scene.surfaces[i].extent, Place("/surfaces") / i / "extent");
  for (std::size_t i = 0; i < scene.obstacles.size(); ++i)
    visit_region(scene.obstacles[i].region, Place("/obstacles") / i / "region");
  for (std::size_t i = 0; i < scene.zones.size(); ++i)
    visit_region(scene.zones[i].region, Place("/zones") / i / "region");
  for (std::size_t i = 0; i < scene.areas.size(); ++i) visit_area(scene.areas[i], Place("/areas") / i);
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    visit_region(scene.layers[i].exclude, Place("/layers") / i / "exclude");
}

/// Makes one part of each large raster that is stored whole, so that it is not read whole.
void mark_large_rasters(Json& json) {
  if (!json.is_structured()) return;
  if (!json.contains("columns") || !json.contains("values") || !json["values"].is_object() || json.contains("part")) {
    for (Json& item : json) mark_large_rasters(item);
    return;
  }
  const model::PixelRect all{0, 0, json.at("columns"), json.at("rows")};
  if (all.size() <= model::max_pixels_held()) return;
  json["part"] = {
      {"held", all}, {"piece", model::PieceSize{all.columns, all.rows}}, {"start", json["values"].at("bytes").at(0)}};
  json.erase("values");
}

std::string digest_of(const ArrayReader& arrays) {
  constexpr std::uint64_t kStep = 1 << 20;
  StreamDigest digest;
  std::string bytes;
  for (std::uint64_t first = 0; first < arrays.size; first += kStep) {
    bytes.resize(std::min(kStep, arrays.size - first));
    arrays.read(first, std::as_writable_bytes(std::span(bytes)));
    digest.add(bytes);
  }
  return digest.finish();
}

}  // namespace

std::string store_scene(const model::Scene& scene, const std::optional<Window>& window, const ArrayWriter& write) {
  StreamDigest digest;
  std::uint64_t size = 0;
  const ArrayWriter counted = [&](std::string_view bytes) {
    if (bytes.empty()) return;
    digest.add(bytes);
    size += bytes.size();
    write(bytes);
  };
  Json json = scene;
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    to_json(json["layers"][i], store_request(scene.layers[i].request));
  for (Json& layer : json["layers"]) {
    layer["footing"] = std::move(layer["ground_constraints"]);
    layer.erase("ground_constraints");
  }
  for (const char* section : {"surfaces", "layers", "assets"}) move_arrays_out(json[section], counted, size);
  for_each_raster(scene, [&](const model::Raster& raster, const Json::json_pointer& place) {
    if (!raster.is_large()) return;
    const StoredPart part{pixels_under(raster, ground_in_use(scene, window)), raster.source->piece(), size};
    store_part(raster, part, counted);
    json[place]["part"] = {{"held", part.held}, {"piece", part.piece}, {"start", part.start}};
  });
  for_each_shape_list(scene, [&](const auto& list, const Json::json_pointer& place) {
    if (!is_large(list)) return;
    json[place]["start"] = size;
    store_shapes(list, counted);
  });
  json["strew"] = kFormat;
  if (size > 0) json["arrays_digest"] = digest.finish();
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";  // Names from files need not be UTF-8.
}

model::Scene restore_scene(std::string_view text, const ArrayReader& arrays, const std::string& file) {
  model::Scene scene;
  try {
    Json json = Json::parse(text);
    if (json.contains("arrays_digest") && json["arrays_digest"] != digest_of(arrays))
      throw InputError({file}, "is damaged: the file of arrays beside it is missing or changed");
    mark_large_rasters(json);
    move_arrays_in(json, arrays);
    for (Json& layer : json["layers"]) {
      if (layer.contains("footing")) layer["ground_constraints"] = layer["footing"];
    }
    json.get_to(scene);
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
      std::optional<model::Request> request = restore_request(json["layers"][i].get<StoredRequest>());
      if (!request) throw InputError({file}, "is damaged: an index or a size is out of range");
      scene.layers[i].request = std::move(*request);
    }
    for_each_shape_list(scene, [&](auto& list, const Json::json_pointer& place) {
      if (!list.empty() || !json.contains(place) || !json[place].is_object()) return;
      if (!restore_shapes(arrays, json[place].at("start"), list))
        throw InputError({file}, "is damaged: an index or a size is out of range");
    });
    for_each_raster(scene, [&](model::Raster& raster, const Json::json_pointer& place) {
      if (!json.contains(place / "part")) return;
      const Json& part = json[place / "part"];
      raster.source = open_part(raster, {part.at("held"), part.at("piece"), part.at("start")}, arrays);
    });
  } catch (const Json::exception& error) {
    throw InputError({file}, std::string("is damaged: ") + error.what());
  }
  if (!is_sound(scene)) throw InputError({file}, "is damaged: an index or a size is out of range");
  return scene;
}

}  // namespace strew
