#include "src/read/scene/asset_reader.hpp"

#include <fmt/format.h>

#include "host/model/point3.hpp"
#include "host/model/solids.hpp"
#include "src/geometry/measuring.hpp"
#include "src/keys/read.hpp"
#include "src/read/meshes/mesh_reader.hpp"

namespace strew::scene {
namespace {

/// Every corner is tested against every side of each neighbour.
constexpr std::size_t kMaxCorners = 4096;

void read_footprint(const Value& footprint, const PolygonTools& tools, model::Asset& asset) {
  if (footprint.key() == "radius") {
    asset.radius = keys::read(footprint, keys::kDistance);
    asset.form = asset.radius > 0 ? model::Form::kDisc : model::Form::kPoint;
  } else if (footprint.key() == "semicircle") {
    asset.radius = keys::read(footprint, keys::kSize);
    asset.form = model::Form::kSemicircle;
  } else if (footprint.key() == "size") {
    const std::vector<double> sides = keys::read(footprint, keys::kSides);
    const model::Point half{sides[0] / 2, sides[1] / 2};
    asset.corners = model::Bounds{{-half.x, -half.y}, half}.ring();
    asset.form = model::Form::kRectangle;
  } else {
    asset.corners = tools.convex_hull(keys::read_points(footprint));
    if (asset.corners.empty()) footprint.fail("needs at least three points that are not on one line");
    if (asset.corners.size() > kMaxCorners)
      footprint.fail("has a hull of more than the limit of " + std::to_string(kMaxCorners) + " corners; simplify it");
    asset.form = model::Form::kPolygon;
  }
}

/// Sets the footprint and the heights from points of the asset, once `rotate` has turned them.
void measure(std::vector<model::Point3> points, const PolygonTools& tools, model::Asset& asset) {
  asset.z = measure_footprint(std::move(points), model::Quaternion::of_angles(asset.rotate), tools, asset);
}

std::pair<model::Point3, model::Point3> bounds_of(std::vector<model::Point3> points, const model::Quaternion& turn) {
  for (model::Point3& point : points) point = turn.turn(point);
  const auto [left, right] = std::ranges::minmax(points, {}, &model::Point3::x);
  const auto [front, back] = std::ranges::minmax(points, {}, &model::Point3::y);
  const auto [bottom, top] = std::ranges::minmax(points, {}, &model::Point3::z);
  return {{left.x, front.y, bottom.z}, {right.x, back.y, top.z}};
}

/// Applies `front`, `fit` and `pivot` to the asset's mesh. Its base is what `rotate` leaves lowest.
void reframe(const Value& entry, const model::Quaternion& rotate, model::Asset& asset) {
  std::vector<model::Point3>& vertices = asset.shape.vertices;
  if (const std::optional<def::Front> front = keys::read_if_given(entry, "front", keys::Word<def::Front>{})) {
    asset.turn = -90 * static_cast<int>(*front);
    const model::Point way = model::direction_at(asset.turn);
    for (model::Point3& at : vertices) at = {way.x * at.x - way.y * at.y, way.y * at.x + way.x * at.y, at.z};
  }
  if (const std::optional<double> fit = keys::read_if_given(entry, "fit", keys::kSize)) {
    const auto [low, high] = bounds_of(vertices, {});
    const double factor = *fit / std::max({high.x - low.x, high.y - low.y, high.z - low.z});
    asset.unit_scale *= factor;
    for (model::Point3& vertex : vertices) vertex = vertex * factor;
  }
  const def::Pivot pivot = keys::read_if_given(entry, "pivot", keys::Word<def::Pivot>{}).value_or(def::Pivot::kOrigin);
  if (pivot == def::Pivot::kOrigin) return;
  const auto [low, high] = bounds_of(vertices, rotate);
  const model::Point3 middle = (low + high) * 0.5;
  asset.shift =
      model::Point3() - rotate.inverse().turn({middle.x, middle.y, pivot == def::Pivot::kBase ? low.z : middle.z});
  for (model::Point3& vertex : vertices) vertex = vertex + asset.shift;
}

void lay_down(const PolygonTools& tools, model::Asset& asset) {
  const bool stays_upright = asset.rotate.x == 0 && asset.rotate.y == 0;
  if (asset.rotate == model::Point3{} ||
      (stays_upright && asset.corners.empty() && asset.form != model::Form::kSemicircle))
    return;
  measure(model::prism_of(asset, asset.z).vertices, tools, asset);
}

/// Gives a table that was measured from a mesh or a polygon the shape that its seats go round: the least about its
/// pivot that holds it.
void square_up(model::Form form, model::Asset& table) {
  model::Point half;
  for (const model::Point corner : table.corners)
    half = {std::max(half.x, std::abs(corner.x)), std::max(half.y, std::abs(corner.y))};
  table.radius = form == model::Form::kRectangle ? 0 : table.reach();
  table.corners.clear();
  if (form == model::Form::kRectangle) table.corners = model::Bounds{{-half.x, -half.y}, half}.ring();
  table.form = form;
}

void read_seats(const Value& value, const Reading& reading, model::Asset& asset) {
  using model::Form;
  using model::SeatStyle;
  if (value.is_map()) keys::check_keys<def::Seats>(value);
  const std::optional<Value> style = value.is_map() ? value.find("style") : value;
  if (!style) value.fail("needs a `style`: round, rect, semi or main_table");
  const auto index = static_cast<std::size_t>(keys::read(*style, keys::Word<def::SeatStyle>{}));
  constexpr std::array<std::pair<Form, const char*>, 4> kNeeds{{{Form::kDisc, "radius"},
                                                                {Form::kRectangle, "size"},
                                                                {Form::kSemicircle, "semicircle"},
                                                                {Form::kRectangle, "size"}}};
  const auto [form, key] = kNeeds.at(index);
  const model::Plan measured{asset.form, asset.radius, asset.corners};
  const auto is_behind = [&](model::Point corner) { return corner.y < -1e-6 * measured.reach(); };
  if (asset.form == Form::kPolygon && (form != Form::kSemicircle || std::ranges::none_of(asset.corners, is_behind)))
    square_up(form, asset);
  if (asset.form != form)
    value.fail("of style " + style->text() + " needs a table whose footprint is a `" + key +
               "`, or a mesh or polygon of that shape");
  model::Seats& seats = asset.seats;
  seats = {static_cast<SeatStyle>(index + 1), reading.metres(0.6), reading.metres(0.5)};
  keys::read_keys<def::Seats>(value, seats);

  asset.table = {asset.form, asset.radius, asset.corners};
  if (asset.corners.empty()) asset.radius += seats.depth;
  for (model::Point& corner : asset.corners) {
    if (seats.style == SeatStyle::kRect) corner.x += std::copysign(seats.depth, corner.x);
    if (seats.style == SeatStyle::kRect || corner.y > 0) corner.y += std::copysign(seats.depth, corner.y);
  }
  if (seats.style == SeatStyle::kMainTable) asset.form = Form::kPolygon;
}

/// What looks wrong with a mesh's size or pivot; empty if nothing does. `zone` is the longest side of the layer's zone,
/// or 0.
std::string doubt_about(const model::Asset& asset, double scale, double zone, const Reading& reading) {
  model::Bounds plan;
  plan.add(asset.corners);
  if (plan.empty()) plan.add({}, asset.radius);
  const model::Point3 size{plan.high.x - plan.low.x, plan.high.y - plan.low.y, asset.z.max - asset.z.min};
  const double longest = scale * std::max({size.x, size.y, size.z});
  const bool too_large = longest > reading.metres(150) || (zone > 0 && scale * std::min(size.x, size.y) > zone);
  if (too_large || (longest < reading.metres(0.05) && 500 * longest < zone)) {
    return fmt::format(
        "measures {:.4g} x {:.4g} x {:.4g} {}, which is very {} for this scene; check its `unit_scale` and `up`",
        size.x, size.y, size.z, reading.scene->units, too_large ? "large" : "small");
  }
  if (asset.offset_from_pivot() == 0) return {};
  return fmt::format(
      "lies {:.3g} {} from its file's origin, which is its pivot, so it stands that far from each point; give it "
      "`pivot: base`, or move it to the origin",
      asset.offset_from_pivot(), reading.scene->units);
}

std::vector<model::Setting> read_asset_settings(const Value& map) {
  constexpr std::size_t kMaxSettings = 256;
  if (map.entries().size() > kMaxSettings) map.fail("has more than the 256 entries that an asset may have");
  std::vector<model::Setting> settings;
  for (const Value& entry : map.entries()) settings.push_back({entry.key(), entry.text()});
  return settings;
}

}  // namespace

void warn_of_odd_meshes(const std::vector<Value>& entries, const Reading& reading) {
  const model::Scene& scene = *reading.scene;
  std::vector<bool> is_done(entries.size());
  for (const model::Layer& layer : scene.layers) {
    if (std::ranges::all_of(layer.assets,
                            [&](const model::Weight& used) { return scene.assets[used.asset].mesh.empty(); }))
      continue;
    model::Bounds zone;
    for (const std::size_t area : layer.areas) zone.add(scene.areas[area].outline);
    // A zone for pivots alone may be a mere spot in the scene.
    for (std::size_t i = 0; layer.contain_pivot && i < scene.areas.size(); ++i) zone.add(scene.areas[i].outline);
    for (const model::Weight& used : layer.assets) {
      const model::Asset& asset = scene.assets[used.asset];
      if (asset.mesh.empty() || is_done[used.asset]) continue;
      const std::string doubt = doubt_about(asset, layer.scale.max, zone.empty() ? 0 : zone.longest_side(), reading);
      is_done[used.asset] = !doubt.empty();
      if (!doubt.empty())
        reading.provenance->warn(entries[used.asset].where_key(), "the asset '" + asset.name + "' " + doubt);
    }
  }
}

model::Asset read_asset(const Value& entry, const Reading& reading, const std::filesystem::path& match) {
  model::Asset asset;
  asset.name = entry.key();
  if (asset.name.empty()) throw InputError(entry.where_key(), "a name cannot be empty");
  const std::optional<Value> footprint = entry.one_of({"radius", "size", "semicircle", "polygon"});
  const std::optional<Value> height = entry.one_of({"z", "height"});
  const std::optional<Value> rotate = entry.find("rotate");
  const model::Point3 angles = rotate ? keys::read_point3(*rotate) : model::Point3{};
  const bool mesh_alone = entry.find("mesh") && !footprint && !height;
  if (entry.find("mesh")) {
    MeshFile file = read_mesh(entry, reading, match);
    asset.mesh = file.path;
    asset.source = std::move(file.source);
    asset.y_up = file.y_up;
    asset.unit_scale = file.unit_scale;
    if (mesh_alone) asset.rotate = angles;
    asset.shape = std::move(file.mesh);
    reframe(entry, model::Quaternion::of_angles(angles), asset);
    measure(asset.shape.vertices, *reading.tools, asset);
  }
  if (footprint) {
    asset.corners.clear();
    read_footprint(*footprint, *reading.tools, asset);
  }
  // A mesh keeps its bottom, wherever its pivot is.
  if (height)
    asset.z = height->key() == "z"
                  ? keys::read(*height, keys::kHeights)
                  : model::Range<double>{asset.z.min, asset.z.min + keys::read(*height, keys::kDistance)};
  asset.rotate = angles;
  if (!mesh_alone) lay_down(*reading.tools, asset);
  if (const std::optional<Value> seats = entry.find("seats")) read_seats(*seats, reading, asset);
  asset.is_its_mesh = mesh_alone && !entry.find("seats");
  keys::read_keys<def::Asset>(entry, asset);
  if (const std::optional<Value> settings = entry.find("settings")) asset.settings = read_asset_settings(*settings);
  const std::optional<Value> mesh = entry.find("mesh");
  if (mesh && asset.class_name == "folder")
    asset.class_name = std::filesystem::absolute(match.empty() ? mesh->path() : match)
                           .lexically_normal()
                           .parent_path()
                           .filename()
                           .string();
  return asset;
}

}  // namespace strew::scene
