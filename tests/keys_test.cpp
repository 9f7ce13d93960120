// Each key of a layer must be in these tests, so a step that was forgotten for a new key fails here.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "src/keys/read.hpp"
#include "src/keys/to_document.hpp"
#include "src/stored/scene_json.hpp"
#include "tests/ground_files.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

/// It is no valid scene: it has every member set, each to a value of its own.
def::Scene every_member() {
  const def::Ring ring{{0, 0}, {1, 0}, {0, 1}};
  const def::Shape shape{.rect = {{1, 2, 3, 4}},
                         .circle = {{5, 6, 7}},
                         .polygon = ring,
                         .line = {{8, 9}, {10, 11}},
                         .points = def::Ring{{12, 13}},
                         .wkt = "w",
                         .file = "f",
                         .holes = {ring},
                         .layer = "l",
                         .where = "q",
                         .width = 14,
                         .radius = 15,
                         .closed = def::Closed::kLine,
                         .arc = {{16, 17, 18, 19, 20}}};
  const def::Field field{.field = "g",
                         .file = "f",
                         .noise = 1,
                         .terrain = def::Terrain::kAspect,
                         .distance = "d",
                         .edge = {"e"},
                         .attribute = "a",
                         .product = {{.field = 2.0}},
                         .sum = {{.noise = 3}},
                         .min = {{.noise = 4}},
                         .max = {{.noise = 5}},
                         .extent = {{1, 2, 3, 4}},
                         .band = 6,
                         .variable = "v",
                         .smooth = true,
                         .octaves = 7,
                         .seed = 8,
                         .of = {"o"},
                         .values = {{"t", 9}},
                         .range = {{10, 11}},
                         .ramp = {{12, 13}},
                         .times = 14,
                         .default_value = 15};
  const def::Surface surface{.plane = 0.5,
                             .zone = {"z"},
                             .heightmap = {"h1", "h2"},
                             .extent = {{1, 2, 3, 4}},
                             .z = {{5, 6}},
                             .interpolation = def::Interpolation::kTriangles,
                             .band = 7,
                             .variable = "v",
                             .size = {{8, 9}},
                             .voids = def::Voids::kFill,
                             .mesh = "m",
                             .navmesh = "n",
                             .up = def::UpAxis::kY,
                             .unit_scale = 10,
                             .offset = {{11, 12, 13}},
                             .classes = def::Classes{"c", {{4, 3, 2, 1}}, 2, "cv", {{7, "water"}}},
                             .nogo = {"water"},
                             .yaw = 14};
  const def::Obstacle obstacle{{shape}, "m", def::UpAxis::kZ, 1, {{2, 3, 4}}, 5, false, {"wall"}, {{6, 7}}, 8};
  const def::Asset asset{.radius = 1,
                         .size = {{2, 3}},
                         .semicircle = 4,
                         .polygon = ring,
                         .mesh = "m",
                         .z = {{5, 6}},
                         .height = 7,
                         .rotate = {{8, 9, 10}},
                         .seats = def::Seats{def::SeatStyle::kMainTable, 11, 12, 13},
                         .model = "o",
                         .class_name = "c",
                         .up = def::UpAxis::kY,
                         .unit_scale = 14,
                         .pivot = def::Pivot::kBase,
                         .fit = 15,
                         .front = def::Front::kMinusY,
                         .settings = {{"speed", "fast"}}};
  const def::Layer layer{
      .name = "n",
      .zone = {"z"},
      .exclude = {"e"},
      .contain = def::Contain::kPivot,
      .margin = 1,
      .assets = {{"a", 2}, "b"},
      .count = {{3, 4}},
      .per_zone = true,
      .density = 5,
      .fill = true,
      .spacing = {{6, def::Measure::kFootprint}},
      .collision = def::Collision::kDisabled,
      .keep_away = {{"k", 7}},
      .within = {{"w", 8}},
      .yaw = 9,
      .scale = {{10, 11}},
      .attempts = 12,
      .relax = 13,
      .required = true,
      .surface = "s",
      .hints = def::Hints{"all", "hall"},
      .grounding = def::Grounding::kPivot,
      .align = 14,
      .embed = true,
      .max_gap = 15,
      .max_sink = 16,
      .slope = {{17, 18}},
      .altitude = {{19, 20}},
      .headroom = 21,
      .mask = def::Mask{"m", {{1, 2, 3, 4}}, 5, "v", {{6, 7}}},
      .context = def::Context{1, {def::Tag::kNearWall}, {def::Tag::kOpenField}, 2},
      .around = def::Around{"p", {1, 2}, {{3, 4}}, true},
      .total = 22,
      .on_top_of = "t",
      .at = def::PointFile{"f", "l", "q"},
      .grid = def::Grid{{{1, 2}}, {3, 4}, {5, 6}, 7},
      .hex = def::Hex{1, {{2, 3}}, 4},
      .jitter = 23,
      .arrange = def::Arrangement::kPacked,
      .face = def::Point{24, 25},
      .on_seats_of = {"u"},
      .occupants = "g",
      .lean = {{26, 27}},
      .sink = 28,
      .attributes = {{"t", def::Interval{0, 1}}, {"u", def::Field{.field = "f"}}},
      .pinned = true,
      .along = def::Along{{"z"}, {{1, 2}}, def::Side::kOutside, 3, 4, def::Rows{5, 6}, def::Turn::kAway},
      .rest = def::Rest::kStable,
      .lift = {{29, 30}},
      .tumble = true,
      .on_faces = {"s"},
      .balance = def::Balance::kClass,
      .unique = true,
      .reach = def::Reach{{"z"}, 31, 32, 33}};
  return {1,
          def::Units::kFeet,
          "c",
          {"i"},
          2,
          {{"s", surface}},
          {{"o", obstacle}},
          {{"z", {"o"}}},
          {{"a", asset}},
          {layer},
          {{"f", field}},
          3,
          4,
          def::Point3{5, 6, 7}};
}

constexpr const char* kEveryKey = R"(
seed: 1
units: ft
crs: c
origin: [5, 6, 7]
include: [i]
level_gap: 2
gap: 3
retries: 4
surfaces:
  s: {plane: 0.5, zone: [z], heightmap: [h1, h2], extent: [1, 2, 3, 4], band: 7, variable: v, z: [5, 6],
      interpolation: triangles, size: [8, 9], voids: fill, mesh: m, navmesh: n, up: y, unit_scale: 10, yaw: 14,
      offset: [11, 12, 13], classes: {file: c, extent: [4, 3, 2, 1], band: 2, variable: cv, names: {7: water}},
      nogo: [water]}
obstacles:
  o: {shapes: [{rect: [1, 2, 3, 4], circle: [5, 6, 7], polygon: &ring [[0, 0], [1, 0], [0, 1]], line: [[8, 9], [10, 11]],
                arc: [16, 17, 18, 19, 20], points: [[12, 13]], wkt: w, file: f, holes: [*ring], layer: l, where: q,
                width: 14, radius: 15, closed: line}],
      mesh: m, up: z, unit_scale: 1, yaw: 8, offset: [2, 3, 4], pad: 5, solid: false, tags: [wall], z: [6, 7]}
zones: {z: [o]}
fields:
  f: {field: g, file: f, noise: 1, terrain: aspect, distance: d, edge: [e], attribute: a, product: [{field: 2}],
      sum: [{noise: 3}], min: [{noise: 4}], max: [{noise: 5}], extent: [1, 2, 3, 4], band: 6, variable: v, smooth: true,
      octaves: 7, seed: 8, of: [o], values: {t: 9}, range: [10, 11], ramp: [[12, 13]], times: 14, default: 15}
assets:
  a: {radius: 1, size: [2, 3], semicircle: 4, polygon: *ring, mesh: m, z: [5, 6], height: 7, rotate: [8, 9, 10],
      seats: {style: main_table, pitch: 11, count: 12, depth: 13}, model: o, class: c, up: y, unit_scale: 14,
      pivot: base, fit: 15, front: -y, settings: {speed: fast}}
layers:
- {name: n, zone: [z], exclude: [e], contain: pivot, margin: 1, assets: {a: 2, b: 1}, count: [3, 4], per_zone: true,
   density: 5, fill: true, spacing: {distance: 6, mode: footprint}, collision: disabled, keep_away: {k: 7},
   within: {w: 8}, yaw: 9, scale: [10, 11], attempts: 12, relax: 13, required: true,
   surface: s, hints: {level: all, nav_mesh: hall}, grounding: pivot, align: 14, embed: true, max_gap: 15, max_sink: 16,
   slope: [17, 18], altitude: [19, 20], headroom: 21,
   mask: {file: m, extent: [1, 2, 3, 4], band: 5, variable: v, range: [6, 7]},
   context: {radius: 1, require: [near_wall], avoid: [open_field], elevation: 2},
   reach: {to: [z], step: 31, width: 32, slope: 33},
   around: {layer: p, radius: [1, 2], angle: [3, 4], in_sight: true},
   total: 22, on_top_of: t, at: {file: f, layer: l, where: q},
   grid: {origin: [1, 2], step: [3, 4], shape: [5, 6], rotation: 7}, hex: {pitch: 1, origin: [2, 3], rotation: 4},
   along: {of: [z], every: [1, 2], side: outside, offset: 3, gap: 4, rows: {count: 5, step: 6}, turn: away},
   jitter: 23, arrange: packed, face: [24, 25], on_seats_of: [u], occupants: g,
   lean: [26, 27], sink: 28, attributes: {t: [0, 1], u: {field: f}}, pinned: true,
   rest: stable, lift: [29, 30], tumble: true, on_faces: [s], balance: class, unique: true}
)";

TEST(Keys, EachMemberOfADefinitionBecomesTheKeyOfItsName) {
  scene::DocumentSize size;
  const scene::Value expected = scene::Value::parse(kEveryKey, {}, size);
  EXPECT_EQ(keys::to_document(every_member(), {}).to_json(), expected.to_json());
  for (const keys::Key& key : keys::keys_of<def::Layer>())
    EXPECT_THAT(expected.to_json(), testing::HasSubstr(fmt::format(R"("{}": )", key.name))) << "add it to both scenes";
}

TEST(Keys, TheMemberForAKeysOtherFormBecomesThatKey) {
  const def::Field noise{.noise = 1};
  const def::Species species{.weight = noise,
                             .mask = noise,
                             .spacing = 2,
                             .scale = 3,
                             .yaw = 4,
                             .slope = {{5, 6}},
                             .altitude = {{7, 8}},
                             .keep_away = {{"k", 9}},
                             .within = {{"w", 10}},
                             .context = def::Context{11},
                             .align = 12,
                             .embed = false,
                             .lean = 13,
                             .sink = 14};
  const def::Species varying{.spacing_field = def::VaryingSpacing{noise},
                             .scale_field = def::VaryingScale{.by = noise},
                             .yaw_steps = def::SteppedYaw{15}};
  const def::Layer layer{
      .zone = {def::Shape{.width_by = def::SizeByAttribute{"a", {{"t", 1}}, 2},
                          .radius_by = def::SizeByAttribute{"b"}}},
      .assets = {{"a", species}, {"b", varying}, {"c", {}}},
      .grid = def::Grid{.step = {1, 2}, .over_zone = true, .rotation_by = def::Rotation::kLongestEdge},
      .hex = def::Hex{.pitch = 3, .rotation_by = def::Rotation::kLongestEdge},
      .density_field = noise,
      .mask_field = noise,
      .spacing_field = def::VaryingSpacing{noise, def::Measure::kFootprint},
      .scale_field = def::VaryingScale{{{4, 5}}, noise},
      .yaw_steps = def::SteppedYaw{6, {{7, 8}}},
      .count_by = def::CountByAttribute{"c", {"z"}, {{"t", 9}}, 10, 11}};
  constexpr const char* kOtherForms = R"(
layers:
- zone: [{width: {attribute: a, values: {t: 1}, default: 2}, radius: {attribute: b}}]
  assets:
    a: {weight: &noise {noise: 1}, mask: *noise, spacing: 2, scale: 3, yaw: 4, slope: [5, 6], altitude: [7, 8],
        keep_away: {k: 9}, within: {w: 10}, context: {radius: 11}, align: 12, embed: false, lean: 13, sink: 14}
    b: {spacing: {distance: *noise}, scale: {by: *noise}, yaw: {step: 15}}
    c: 1
  count: {attribute: c, of: [z], values: {t: 9}, times: 10, default: 11}
  density: *noise
  spacing: {distance: *noise, mode: footprint}
  yaw: {step: 6, range: [7, 8]}
  scale: {range: [4, 5], by: *noise}
  mask: *noise
  grid: {step: [1, 2], rotation: longest_edge}
  hex: {pitch: 3, rotation: longest_edge}
)";
  scene::DocumentSize size;
  EXPECT_EQ(keys::to_document({.layers = {layer}}, {}).to_json(), scene::Value::parse(kOtherForms, {}, size).to_json());
}

/// A layer with and without one key. `common` has the keys that it needs beside it.
struct KeyCase {
  std::string with;
  std::string common = "assets: box, count: 150, surface: hill";
  std::string without{};
};

const std::map<std::string_view, KeyCase>& key_cases() {
  static const std::map<std::string_view, KeyCase> cases{
      {"zone", {"zone: west"}},
      {"exclude", {"exclude: west"}},
      {"contain", {"contain: pivot", "assets: box, count: 60, surface: hill, zone: {rect: [21, 0, 23, 40]}"}},
      {"margin", {"margin: 5"}},
      {"assets", {"assets: box", "count: 150"}},
      {"count", {"count: 7", "", "count: 9"}},
      {"per_zone", {"per_zone: true", "count: 9, zone: [west, {rect: [33, 0, 40, 40]}]"}},
      {"density", {"density: 0.1", "", "count: 9"}},
      {"fill", {"fill: true", "spacing: 3", "count: 9"}},
      {"spacing", {"spacing: 2.5"}},
      {"collision", {"collision: disabled"}},
      {"keep_away", {"keep_away: {tables: 8}"}},
      {"within", {"within: {tables: 8}"}},
      {"yaw", {"yaw: [10, 20]"}},
      {"scale", {"scale: [0.3, 0.6]"}},
      {"attempts", {"attempts: 1"}},
      {"relax", {"relax: 0.3", "count: 150, spacing: 4, attempts: 20"}},
      {"surface", {"surface: hill", "count: 150"}},
      {"hints", {"hints: {level: lowest}", "count: 150"}},
      {"grounding", {"grounding: pivot"}},
      {"align", {"align: 1"}},
      {"embed", {"embed: true"}},
      {"max_gap", {"max_gap: 0.1"}},
      {"max_sink", {"max_sink: 0.1"}},
      {"slope", {"slope: [0, 10]"}},
      {"altitude", {"altitude: [0, 9]"}},
      {"headroom", {"headroom: 8"}},
      {"mask", {"mask: {file: <array 1>, extent: [0, 0, 40, 40], range: [0, 1]}"}},
      {"context", {"context: {require: near_wall}"}},
      {"reach", {"reach: {to: {rect: [35, 18, 38, 22]}}"}},
      {"around", {"around: {layer: tables, radius: 5}", "count: 3"}},
      {"total", {"total: 4", "around: {layer: tables, radius: 5}", "count: 4"}},
      {"on_top_of", {"on_top_of: tables", "count: 3"}},
      {"at", {"at: [[3, 3]]", "", "at: [[4, 3]]"}},
      {"grid", {"grid: {origin: [1, 1], step: 1, shape: [2, 1]}", "", "count: 2"}},
      {"hex", {"hex: {pitch: 3}", "count: 9"}},
      {"along", {"along: {of: wall, offset: 1}", "count: 9"}},
      {"jitter", {"jitter: 1", "at: [[3, 3]]"}},
      {"arrange", {"arrange: packed", "count: 150, spacing: 3, surface: hill"}},
      {"face", {"face: [0, 0]"}},
      {"on_seats_of", {"on_seats_of: tables", "", "count: 2"}},
      {"occupants", {"occupants: <list 1>", "on_seats_of: tables"}},
      {"lean", {"lean: [5, 20]"}},
      {"sink", {"sink: [0.1, 0.3]"}},
      {"attributes", {"attributes: {tint: [0, 1]}", "count: 9", "attributes: {tint: [2, 3]}"}},
      {"rest", {"rest: stable", "assets: box, count: 20, surface: deck"}},
      {"lift", {"lift: [1, 2]"}},
      {"tumble", {"tumble: true", "assets: box, count: 50, lift: 1"}},
      {"on_faces", {"on_faces: block", "assets: box, count: 5"}},
      {"balance", {"balance: class", "assets: {box: 9, table: 1}, count: 10"}},
      {"unique", {"unique: true", "assets: {box: 9, table: 0.01}, count: 2"}},
      {"pinned", {"pinned: true", "assets: box, at: [[30.5, 3], [3, 3]]"}}};
  return cases;
}

/// Rolling ground, half of it under a deck, with a wall, three tables, and a block beside it.
Scene scene_with_layer(const std::string& common, const std::string& more) {
  std::string keys = "name: subject";
  for (const std::string& part : {common, more}) keys += part.empty() ? "" : ", " + part;
  SceneBuilder builder = SceneBuilder::parse(R"(
surfaces: {hill: {heightmap: <array 1>, extent: [0, 0, 40, 40]}, deck: {plane: 6, zone: west},
           block: {mesh: <mesh 1>}}
obstacles: {wall: {rect: [30, 0, 31, 40]}}
zones: {west: {rect: [0, 0, 20, 40]}}
assets: {box: {size: [1, 1], z: [-0.2, 1], class: a}, table: {radius: 1.5, height: 1, seats: round, class: b}}
layers:
- {name: tables, assets: table, at: [[8, 10], [8, 20], [12, 30]]}
- {)" + keys + "}",
                                             "scene.yaml");
  std::vector<float> heights;
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 40; ++column)
      heights.push_back(static_cast<float>(std::sin(0.4 * row) * std::cos(0.5 * column)));
  }
  builder.add_raster({.values = heights, .columns = 40});
  MeshBuilder().box({{50, 0}, {54, 4}}, 0, 4).add_to(builder);
  const std::vector<std::string> guests{"ada", "bo"};
  builder.add_list({{"id", guests}});
  return builder.build();
}

/// The scene as `strew verify` gets it from an output folder.
Scene stored_and_restored(const Scene& scene) {
  std::string arrays;
  const std::string json = store_scene(scene.model(), {}, [&](std::string_view bytes) { arrays += bytes; });
  const auto read = [arrays](std::uint64_t first, std::span<std::byte> into) {
    std::ranges::copy(std::as_bytes(std::span(arrays)).subspan(first, into.size()), into.begin());
  };
  return Scene(std::make_shared<const model::Scene>(restore_scene(json, {arrays.size(), read}, "resolved.json")));
}

STREW_ON_ALL_BACKENDS(LayerKeys);

TEST_P(LayerKeys, EachChangesTheRowsAndTheVerifierTellsTheDifference) {
  for (const keys::Key& key : keys::keys_of<def::Layer>()) {
    if (key.name == "name" || key.name == "required") continue;  // They ask nothing of a placement.
    SCOPED_TRACE(key.name);
    ASSERT_TRUE(key_cases().contains(key.name)) << "add a case for the key";
    const KeyCase& one = key_cases().at(key.name);
    const Scene with = scene_with_layer(one.common, one.with);
    const Scene without = scene_with_layer(one.common, one.without);
    const Result placed_with = solve(with, {.backend = GetParam()});
    const Result placed_without = solve(without, {.backend = Backend::kCpu});
    EXPECT_TRUE(same_bytes(placed_with, solve(with, {.backend = Backend::kReference})));
    EXPECT_FALSE(same_bytes(placed_with, placed_without));

    const Scene stored = stored_and_restored(with);
    EXPECT_TRUE(verify_result(stored, placed_with).ok());
    if (key.name == "arrange") continue;  // A packed layer keeps the same rules as any other.
    // A key either forbids what was allowed, or allows what was forbidden.
    EXPECT_FALSE(verify_result(stored, placed_without).ok() && verify_result(without, placed_with).ok());
  }
}

}  // namespace
}  // namespace strew::test
