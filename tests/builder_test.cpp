// SceneBuilder, sinks and verifying in memory, through the public API alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>

#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr double kEmptyCell = std::numeric_limits<double>::quiet_NaN();

def::Shape square(double side) { return {.rect = {{0, 0, side, side}}}; }

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

std::string text_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Result solve_on_cpu(const Scene& scene) { return solve(scene, {.backend = Backend::kCpu}); }

SceneBuilder orchard() {
  SceneBuilder builder({.seed = 5});
  builder.add_zone("field", {def::Shape{.polygon = {{0, 0}, {60, 0}, {60.1, 40}, {0, 50}}}});
  builder.add_obstacle("road", {.shapes = {def::Shape{.line = {{0, 20}, {60, 25}}, .width = 4}}, .pad = 0.5});
  builder.add_asset("apple", {.radius = 1, .height = 4});
  builder.add_asset("pear \"7\"", {.size = {{1, 2}}, .height = 5});
  builder.add_layer({.name = "trees",
                     .zone = {"field"},
                     .assets = {{"apple", 3}, {"pear \"7\"", 1}},
                     .count = 250,
                     .spacing = 3,
                     .scale = {{0.8, 1.2}},
                     .attempts = 20});
  builder.add_layer({.name = "1e3", .count = {{1, 3}}, .around = def::Around{"trees", {1.5, 2.5}}});
  return builder;
}

constexpr const char* kOrchard = R"(
seed: 5
zones: {field: {polygon: [[0, 0], [60, 0], [60.1, 40], [0, 50]]}}
obstacles: {road: {line: [[0, 20], [60, 25]], width: 4, pad: 0.5}}
assets: {apple: {radius: 1, height: 4}, 'pear "7"': {size: [1, 2], height: 5}}
layers:
- {name: trees, zone: field, assets: {apple: 3, 'pear "7"': 1}, count: 250, spacing: 3, scale: [0.8, 1.2], attempts: 20}
- {name: 1e3, around: {layer: trees, radius: [1.5, 2.5]}, count: [1, 3]}
)";

STREW_ON_ALL_BACKENDS(Builder);

TEST_P(Builder, StructsGiveTheBytesOfTheFileWithTheSameKeys) {
  const Result result = solve(orchard().build(), {.backend = GetParam()});
  ASSERT_GT(result.rows.size(), 200U);
  ASSERT_FALSE(result.refusals.empty());
  EXPECT_TRUE(same_bytes(result, place_on_cpu(kOrchard)));
}

TEST_P(Builder, ObjectsStandOnTheNamedPartOfAMeshInMemory) {
  // A ramp that rises by 1 in 4 along x, and then a level pond.
  const std::vector<float> vertices{0, 0, 0, 8, 0, 2, 8, 8, 2, 0, 8, 0, 16, 0, 2, 16, 8, 2};
  const std::vector<std::uint32_t> triangles{0, 1, 2, 0, 2, 3, 1, 4, 5, 1, 5, 2};
  const std::vector<std::uint32_t> parts{0, 0, 1, 1};
  SceneBuilder builder;
  const std::string mesh = builder.add_mesh({vertices, triangles, {{"ramp"}, {"", "water"}}, parts});
  builder.add_surface("yard", {.mesh = mesh, .nogo = {"water"}});
  builder.add_layer({.name = "pegs", .count = 200});
  const Scene scene = builder.build();
  const Result result = solve(scene, {.backend = GetParam()});
  ASSERT_EQ(result.rows.size(), 200U);
  for (const Row& row : result.rows) {
    EXPECT_LE(+row.x, 8);
    EXPECT_NEAR(row.z, row.x / 4, 1e-6);
  }
  EXPECT_TRUE(verify_result(scene, result).ok());
  EXPECT_TRUE(same_bytes(result, solve_on_cpu(scene)));
}

TEST(BuilderData, AMeshInMemoryGivesTheBytesOfItsFile) {
  const std::vector<double> vertices{0, 0, 0, 4, 0, 0, 0, 1.5, 0, 0, 0, 2};
  const std::vector<std::uint32_t> triangles{0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
  const ScratchFolder folder;
  folder.write("wedge.obj", "v 0 0 0\nv 4 0 0\nv 0 1.5 0\nv 0 0 2\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
  const auto place_with = [&](const std::function<std::string(SceneBuilder&)>& mesh_of) {
    SceneBuilder builder({}, folder.path());
    const std::string mesh = mesh_of(builder);
    builder.add_obstacle("rock", {.mesh = mesh, .up = def::UpAxis::kY, .unit_scale = 3, .offset = {{5, 15, 0}}});
    builder.add_asset("wedge", {.mesh = mesh});
    builder.add_layer({.name = "wedges", .zone = {square(30)}, .assets = {"wedge"}, .fill = true});
    return solve_on_cpu(builder.build());
  };
  const Result from_memory = place_with([&](SceneBuilder& builder) { return builder.add_mesh({vertices, triangles}); });
  ASSERT_GT(from_memory.rows.size(), 30U);
  try {
    EXPECT_TRUE(same_bytes(from_memory, place_with([](SceneBuilder& /*builder*/) { return "wedge.obj"; })));
  } catch (const std::runtime_error& error) {
    EXPECT_THAT(error.what(), StartsWith("this scene needs strew's")) << "only a build with no mesh reader may fail";
  }
}

TEST(BuilderData, ARasterInMemoryGivesTheBytesOfItsFileAndIsCopied) {
  std::vector<float> heights(64);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = static_cast<float>(i * i % 11) / 3;
  const ScratchFolder folder;
  folder.write("hill.r32", {reinterpret_cast<const char*>(heights.data()), heights.size() * sizeof(float)});
  SceneBuilder builder;
  builder.add_surface("hill", {.heightmap = {builder.add_raster({heights, 8})}, .extent = {{0, 0, 40, 40}}});
  builder.add_layer({.name = "tufts", .count = 300, .slope = {{0, 15}}});
  std::ranges::fill(heights, 0);
  const Scene from_file = folder.scene(R"(
surfaces: {hill: {heightmap: hill.r32, extent: [0, 0, 40, 40]}}
layers: [{name: tufts, count: 300, slope: [0, 15]}])");
  const Result result = solve_on_cpu(builder.build());
  ASSERT_EQ(result.rows.size(), 300U);
  EXPECT_TRUE(same_bytes(result, solve_on_cpu(from_file)));
}

TEST(BuilderData, ListsAndTextsInMemoryGiveTheBytesAndSeatsOfTheirFiles) {
  const std::string floor = "3 0 0 30 0 0 30  0  0  hall 1  9 9  3 0 1 2  0 0 2  0  0";
  const std::string stage = "POLYGON ((0 0, 3 0, 3 3, 0 3, 0 0))";
  const std::string yaml = R"(
surfaces: {{floor: {{navmesh: {}}}}}
obstacles: {{stage: {{file: {}}}}}
assets: {{table: {{radius: 1, seats: round}}}}
layers:
- {{name: tables, assets: table, at: {}}}
- {{name: guests, on_seats_of: tables, occupants: {}}})";
  const ScratchFolder folder;
  folder.write("floor.nav", floor);
  folder.write("stage.wkt", stage);
  folder.write("tables.csv", "x,y,yaw,name\n5,6,,rose\n12,6.5,30,lily\n2.5,2.5,0,iris\n");
  folder.write("guests.csv", "id,table,status\n1,lily,\n2,,declined\n3,rose,\n");
  const Result expected =
      solve_on_cpu(folder.scene(fmt::format(fmt::runtime(yaml), "floor.nav", "stage.wkt", "tables.csv", "guests.csv")));

  const std::vector<double> x{5, 12, 2.5};
  const std::vector<double> y{6, 6.5, 2.5};
  const std::vector<double> yaws{kEmptyCell, 30, 0};
  const std::vector<double> ids{1, 2, 3};
  const def::Names names{"rose", "lily", "iris"};
  const def::Names pins{"lily", "", "rose"};
  const def::Names statuses{"", "declined", ""};
  SceneBuilder builder =
      SceneBuilder::parse(fmt::format(fmt::runtime(yaml), "<text 1>", "<text 2>", "<list 1>", "<list 2>"), "hall.yaml");
  EXPECT_EQ(builder.add_text(floor), "<text 1>");
  builder.add_text(stage);
  builder.add_list({{"x", x}, {"Y", y}, {"yaw", yaws}, {"name", names}});
  builder.add_list({{"id", ids}, {"table", pins}, {"status", statuses}});
  const Result result = solve_on_cpu(builder.build());
  EXPECT_TRUE(same_bytes(result, expected));
  ASSERT_EQ(result.rows.size(), 4U);
  EXPECT_EQ(result.refusals.size(), 1U);
  EXPECT_THAT(result.summary.seating,
              ElementsAre(testing::Field(&GuestSeat::table, "lily"), testing::Field(&GuestSeat::table, "rose")));
}

TEST(BuilderFields, StructsGiveTheBytesOfTheFileWithTheSameKeys) {
  const def::Field glades{.field = "glades"};
  SceneBuilder built({.fields = {{"glades", {.noise = 20, .ramp = {{0.2, 0.1}, {0.5, 1}}}}}});
  built.add_asset("oak", {.radius = 0.5});
  built.add_asset("ash", {.radius = 0.3});
  built.add_layer({.name = "trees",
                   .zone = {square(60)},
                   .assets = {{"oak", def::Species{.weight = glades, .spacing = 2}}, {"ash", 0.5}},
                   .density_field = def::Field{.file = "<array 1>", .extent = {{0, 0, 60, 60}}, .times = 0.1},
                   .mask_field = glades,
                   .lean = {{0, 5}}});
  SceneBuilder parsed = SceneBuilder::parse(R"(
fields: {glades: {noise: 20, ramp: {0.2: 0.1, 0.5: 1}}}
assets: {oak: {radius: 0.5}, ash: {radius: 0.3}}
layers:
- {name: trees, zone: {rect: [0, 0, 60, 60]}, assets: {oak: {weight: glades, spacing: 2}, ash: 0.5}, mask: glades,
   density: {file: <array 1>, extent: [0, 0, 60, 60], times: 0.1}, lean: [0, 5]}
)",
                                            "scene.yaml");
  const std::vector<float> richness{0, 1, 2, 3};
  built.add_raster({richness, 2});
  parsed.add_raster({richness, 2});
  const Result result = solve_on_cpu(built.build());
  ASSERT_GT(result.rows.size(), 100U);
  EXPECT_TRUE(same_bytes(result, solve_on_cpu(parsed.build())));

  built.definition().layers[0].density = 1;
  EXPECT_THAT(error_of([&] { built.build(); }), StartsWith("<layers[0]>: the key 'density' is given twice"));
}

TEST(BuilderErrors, AStructGetsTheCauseThatAFileDoesWithItsOwnPlace) {
  struct Case {
    def::Layer layer;
    std::string keys;
    std::string place;
  };
  const def::Region zone{square(9)};
  const std::vector<Case> cases{
      {{.name = "a", .zone = zone, .count = -1}, "zone: z, count: -1", "layers[0].count"},
      {{.name = "a", .zone = zone, .count = {{5, 2}}}, "zone: z, count: [5, 2]", "layers[0].count"},
      {{.name = "a", .zone = zone, .count = 1, .spacing = -2}, "zone: z, count: 1, spacing: -2", "layers[0].spacing"},
      {{.name = "a", .zone = zone, .count = 1, .align = kEmptyCell},
       "zone: z, count: 1, align: nan",
       "layers[0].align"},
      {{.name = "a", .zone = zone, .count = 1, .density = 2}, "zone: z, count: 1, density: 2", "layers[0].density"},
      {{.name = "a", .zone = {"y"}, .count = 1}, "zone: y, count: 1", "layers[0].zone[0]"},
      {{.name = "a", .zone = zone, .assets = {"fir"}, .count = 1},
       "zone: z, assets: fir, count: 1",
       "layers[0].assets[0]"},
      {{.name = "a", .zone = zone, .fill = true}, "zone: z, fill: true", "layers[0]"},
      {{.name = "a", .zone = zone, .count = 1, .jitter = 1}, "zone: z, count: 1, jitter: 1", "layers[0].jitter"},
      {{.name = "a", .at = def::Ring{{1, 2}, {3, 1e20}}}, "at: [[1, 2], [3, 1e+20]]", "layers[0].at"},
      {{.name = "a", .at = "none.csv"}, "at: none.csv", "layers[0].at"},
      {{.name = "a", .zone = {def::Shape{.polygon = {{0, 0}, {1, 1}}}}, .count = 1},
       "zone: {polygon: [[0, 0], [1, 1]]}, count: 1",
       "layers[0].zone[0].polygon"}};
  for (const Case& one : cases) {
    const std::string of_file = error_in("{zones: {z: {rect: [0, 0, 9, 9]}}, layers: [{name: a, " + one.keys + "}]}");
    const std::string file_and_line = "scene.yaml:1";
    ASSERT_THAT(of_file, StartsWith(file_and_line));
    EXPECT_EQ(error_of([&] { SceneBuilder({.zones = {{"z", zone}}, .layers = {one.layer}}).build(); }),
              "<" + one.place + ">" + of_file.substr(file_and_line.size()));
  }
}

TEST(BuilderErrors, DataThatNoFileCouldHoldIsRefusedByItsName) {
  const std::vector<float> six(6);
  const std::vector<double> two(2);
  const std::vector<double> three(3);
  const std::vector<std::uint32_t> triangle{0, 1, 2};
  const std::vector<std::uint32_t> sound{0, 1, 1};
  SceneBuilder builder;
  EXPECT_THAT(error_of([&] { builder.add_raster({six, 4}); }), StartsWith("<array 1>: has 6 values"));
  EXPECT_THAT(error_of([&] { builder.add_raster({six, 0}); }), StartsWith("<array 1>: has 6 values"));
  EXPECT_THAT(error_of([&] { builder.add_mesh({two, triangle}); }), StartsWith("<mesh 1>: has 2 coordinates"));
  EXPECT_THAT(error_of([&] { builder.add_mesh({six, triangle}); }), HasSubstr("triangle 0 names a vertex"));
  EXPECT_THAT(error_of([&] { builder.add_mesh({six, sound, {}, triangle}); }), HasSubstr("but parts for 3"));
  EXPECT_THAT(error_of([&] { builder.add_mesh({six, sound, {}, std::span(triangle).last(1)}); }), HasSubstr("a part"));
  EXPECT_THAT(error_of([&] { builder.add_list({{"x", two}, {"y", three}}); }), StartsWith("<list 1>: has 3 rows"));
  EXPECT_THAT(error_of([&] { builder.add_list({{"x", two}, {"X", two}}); }), HasSubstr("twice"));

  const auto error_with = [&](def::Scene definition) {
    builder.definition() = std::move(definition);
    return error_of([&] { builder.build(); });
  };
  const std::vector<double> far{0, 1e30};
  const std::string list = builder.add_list({{"x", two}, {"y", far}});
  EXPECT_THAT(error_with({.layers = {{.name = "a", .at = list}}}), StartsWith("<list 1>:2: 'y' must be from"));
  EXPECT_THAT(error_with({.layers = {{.name = "a", .at = builder.add_list({{"x", two}})}}}),
              HasSubstr("no column 'y'"));
  EXPECT_THAT(error_with({.layers = {{.name = "a", .at = "<list 9>"}}}), HasSubstr("was a list in the program"));
  EXPECT_THAT(error_with({.layers = {{.name = "\xff"}}}), StartsWith("<layers[0].name>: has text that is not UTF-8"));
  EXPECT_THAT(error_with({.assets = {{"a", {}}, {"a", {}}}}), HasSubstr("'a' is given twice"));
  EXPECT_THAT(error_with({}), StartsWith("<scene>: the scene has no `layers`"));
}

TEST(BuilderErrors, AWarningNamesTheStructsPlace) {
  const ScratchFolder folder;
  const def::Shape bow_tie{.polygon = {{0, 0}, {9, 9}, {9, 0}, {0, 9}}};
  const SceneBuilder builder({.layers = {{.name = "a", .zone = {bow_tie}, .count = 1}}}, folder.path());
  EXPECT_THAT(solve_on_cpu(builder.build()).summary.warnings,
              ElementsAre("<layers[0].zone[0].polygon>: polygon: repaired 1 invalid polygon"));
}

TEST(BuilderFolder, StructsFollowAFilesEntriesAndTheFoldersCopyOfTheSceneGivesTheSameRows) {
  const ScratchFolder folder;
  SceneBuilder builder = SceneBuilder::load(folder.write("orchard.yaml", kOrchard));
  const SceneBuilder unchanged = builder;
  builder.definition().seed = 6;
  builder.add_asset("hive", {.radius = 0.3});
  builder.add_layer({.name = "hives", .assets = {"hive"}, .at = def::Ring{{70, 0.1 + 0.2}}, .face = "trees"});
  const Scene scene = builder.build();
  EXPECT_THAT(scene.layer_names(), ElementsAre("trees", "1e3", "hives"));

  const Summary summary = run(scene, folder.path() / "out", {}, {.preview = false});
  EXPECT_EQ(summary.seed, 6U);
  EXPECT_TRUE(verify_folder(folder.path() / "out").ok());
  EXPECT_EQ(solve_on_cpu(Scene::load(folder.path() / "out/scene.yaml")).summary.digest, summary.digest);

  run(unchanged.build(), folder.path() / "out", {}, {.preview = false});
  EXPECT_EQ(text_of(folder.path() / "out/scene.yaml"), kOrchard);
  builder.add_asset("apple", {});
  EXPECT_EQ(error_of([&] { builder.build(); }), "<assets.apple>: the key 'apple' is given twice");
}

TEST(Stream, BlocksAddUpToTheResultInMemory) {
  const Scene scene = orchard().build();
  Result gathered;
  std::vector<std::uint64_t> row_starts{0};
  const RowSink gather = [&](const RowBlock& block) {
    gathered.rows.insert(gathered.rows.end(), block.rows.begin(), block.rows.end());
    gathered.refusals.insert(gathered.refusals.end(), block.refusals.begin(), block.refusals.end());
    for (const SceneEnd end : block.scene_ends) row_starts.push_back(end.rows);
  };
  gathered.summary = stream(scene, gather);
  EXPECT_TRUE(same_bytes(gathered, solve_on_cpu(scene)));

  gathered = {};
  gathered.summary = stream_batch(scene, {3, 7}, gather);
  const BatchResult batch = solve_batch(scene, {3, 7});
  EXPECT_TRUE(same_bytes(gathered, {batch.rows, batch.refusals, batch.summary}));
  EXPECT_EQ(row_starts, batch.row_starts);
}

TEST(Stream, WhatTheSinkThrowsEndsTheCall) {
  const RowSink full = [](const RowBlock& /*block*/) { throw std::length_error("full"); };
  EXPECT_THROW(stream(orchard().build(), full), std::length_error);
  EXPECT_THROW(stream_batch(orchard().build(), {0, 3}, full), std::length_error);
}

std::set<std::string> rules_of(const Verdict& verdict) {
  std::set<std::string> rules;
  for (const Violation& violation : verdict.violations) rules.insert(violation.rule);
  return rules;
}

TEST(VerifyInMemory, AMovedRowBreaksItsRuleAndALostRowTheAccounts) {
  const Scene scene = orchard().build();
  const Result result = solve_on_cpu(scene);
  EXPECT_TRUE(verify_result(scene, result).ok());
  EXPECT_EQ(verify_result(scene, result).checked, result.rows.size());
  EXPECT_TRUE(verify_result(scene, solve(scene, {.window = Window{10, 5, 40, 30}})).ok());

  Result moved = result;
  moved.rows[0].y = 20 + moved.rows[0].x / 12;  // Onto the road.
  EXPECT_THAT(rules_of(verify_rows(scene, moved.rows)), testing::Contains("obstacle"));

  Result shorter = result;
  shorter.rows.pop_back();
  EXPECT_THAT(rules_of(verify_result(scene, shorter)), testing::Contains("count"));
}

TEST(VerifyInMemory, EachSceneOfABatchIsCheckedByItself) {
  const Scene scene = orchard().build();
  BatchResult batch = solve_batch(scene, {3, 7});
  EXPECT_TRUE(verify_result(scene, batch).ok());
  Row& row = batch.rows[batch.row_starts[2]];
  row.y = 20 + row.x / 12;
  const Verdict verdict = verify_result(scene, batch);
  ASSERT_FALSE(verdict.ok());
  EXPECT_THAT(verdict.violations[0].message, HasSubstr("scene 5"));
  batch.row_starts.pop_back();
  EXPECT_THROW(verify_result(scene, batch), InputError);
}

}  // namespace
}  // namespace strew::test
