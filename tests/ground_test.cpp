#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

constexpr double kTan30 = 1 / std::numbers::sqrt3;
constexpr const char* kSlope30 = "surfaces: {hill: {plane: [[0, 0, 0], [1, 0, 0.5773502691896258], [0, 1, 0]]}}\n";

std::vector<std::string_view> reasons_of(const Result& result) {
  std::vector<std::string_view> reasons(result.refusals.size());
  std::ranges::transform(result.refusals, reasons.begin(), &Refusal::reason);
  return reasons;
}

template <typename Test>
std::ptrdiff_t rows_where(const Result& result, Test test) {
  return std::ranges::count_if(result.rows, test);
}

STREW_ON_ALL_BACKENDS(GroundCases);

TEST_P(GroundCases, RaisingTheTerrainChangesOnlyZ) {
  const ScratchFolder folder;
  folder.write("hills.r16",
               raw_samples(9, 9, [](int column, int row) { return (column * column + 3 * row) % 7 / 7.0; }));
  const auto on = [&](const char* z) {
    return place(folder
                     .scene(fmt::format(R"(
surfaces: {{hills: {{heightmap: hills.r16, extent: [0, 0, 100, 100], z: {}}}}}
layers: [{{name: a, density: 0.05, spacing: 2}}])",
                                        z))
                     .model())
        .rows;
  };
  const std::vector<Row> low = on("[0, 8]");
  const std::vector<Row> high = on("[1, 9]");
  ASSERT_GT(low.size(), 400U);
  ASSERT_EQ(low.size(), high.size());
  for (std::size_t i = 0; i < low.size(); ++i) {
    EXPECT_TRUE(low[i].id == high[i].id && low[i].x == high[i].x && low[i].y == high[i].y && low[i].qz == high[i].qz);
    EXPECT_NEAR(high[i].z - low[i].z, 1, 1e-6);
  }
}

TEST_P(GroundCases, AMeshIsDrawnFromByAreaNotByTriangle) {
  const Scene scene =
      Scene::parse("surfaces: {m: {plane: 0, zone: {rect: [0, 0, 20, 10]}}}\nlayers: [{name: a, count: 10000}]");
  const Result result = place(MeshBuilder().floor({{0, 0}, {10, 10}}, 0).floor({{10, 0}, {20, 10}}, 0, 32).in(scene));
  EXPECT_EQ(result.rows.size(), 10000U);
  EXPECT_NEAR(static_cast<double>(rows_where(result, [](const Row& row) { return row.x < 10; })), 5000, 200);
}

TEST_P(GroundCases, GroundingSetsZAndClearance) {
  const Result result = place(R"(
surfaces: {table: {plane: 0.75}}
assets: {thing: {radius: 0.1, z: [-0.3, 0.7]}}
layers:
- {name: a, zone: {rect: [0, 0, 1, 1]}, assets: thing, count: 1, scale: 2}
- {name: b, zone: {rect: [5, 0, 6, 1]}, assets: thing, count: 1, scale: 2, grounding: pivot})");
  ASSERT_EQ(result.rows.size(), 2U);
  EXPECT_DOUBLE_EQ(+result.rows[0].z, 1.35);
  EXPECT_EQ(+result.rows[0].clearance, 0);
  EXPECT_EQ(+result.rows[1].z, 0.75);
  EXPECT_FLOAT_EQ(+result.rows[1].clearance, -0.6F);
}

TEST_P(GroundCases, EmbeddingSinksATrunkByItsRadiusTimesTheSlope) {
  const std::string rest =
      "assets: {trunk: {radius: 0.5, height: 9}}\nlayers: [{name: a, zone: {rect: [2, 2, 8, 8]}, assets: trunk, count: "
      "8, embed: true}]";
  const ScratchFolder folder;
  folder.write("ramp.r16", raw_samples(16, 16, [](int column, int) { return column / 15.0; }));
  const std::string as_raster = fmt::format(
      "surfaces: {{hill: {{heightmap: ramp.r16, extent: [-0.5, -0.5, 15.5, 15.5], z: [0, {}]}}}}\n", 15 * kTan30);
  const Scene square = Scene::parse("surfaces: {m: {plane: 0, zone: {rect: [0, 0, 10, 10]}}}\n" + rest);
  for (const model::Scene& scene :
       {Scene::parse(kSlope30 + rest).model(), folder.scene(as_raster + rest).model(),
        MeshBuilder().sheet({{0, 0}, {10, 10}}, [](double x, double) { return x * kTan30; }, 23).in(square)}) {
    const Result result = place(scene);
    EXPECT_EQ(result.rows.size(), 8U);
    for (const Row& row : result.rows) {
      EXPECT_NEAR(+row.clearance, -0.5 * kTan30, 1e-5);
      EXPECT_NEAR(+row.z, (row.x - 0.5) * kTan30, 1e-5);
    }
  }
}

TEST_P(GroundCases, InterpolationIsAsDocumented) {
  const ScratchFolder folder;
  const auto middle = [&](int high_column, const char* interpolation) {
    folder.write("cell.r16",
                 raw_samples(2, 2, [&](int column, int row) { return column == high_column && row == 1 ? 1 : 0; }));
    return +place(folder
                      .scene(fmt::format(R"(
surfaces: {{s: {{heightmap: cell.r16, extent: [0, 0, 2, 2], z: [0, 1], interpolation: {}}}}}
layers: [{{name: a, at: [[1, 1]]}}])",
                                         interpolation))
                      .model())
                .rows.at(0)
                .z;
  };
  EXPECT_EQ(middle(1, "bilinear"), 0.25);
  EXPECT_EQ(middle(1, "triangles"), 0.5);  // The south-east corner is on the diagonal.
  EXPECT_EQ(middle(0, "triangles"), 0);
}

TEST_P(GroundCases, FloorsDoNotBlockEachOtherAndNobodyStandsUnderABeam) {
  for (const char* beam : {"\n  beam: {plane: 1.2, zone: {rect: [4, 0, 5, 10]}}",
                           "\nobstacles: {beam: {rect: [4, 0, 5, 10], z: [1.2, 1.5]}}"}) {
    const Result result = place(fmt::format(R"(
surfaces:
  lower: {{plane: 0, zone: {{rect: [0, 0, 10, 10]}}}}
  upper: {{plane: 4, zone: {{rect: [0, 0, 10, 10]}}}}{}
assets: {{agent: {{radius: 0.25, height: 1.8}}}}
layers:
- {{name: down, surface: lower, assets: agent, count: 100}}
- {{name: up, surface: upper, assets: agent, count: 100}})",
                                            beam));
    ASSERT_EQ(result.rows.size(), 200U);
    for (const Row& row : result.rows)
      EXPECT_TRUE(row.z == 4.0 * row.layer && std::cmp_equal(+row.surface, +row.layer));
    EXPECT_EQ(rows_where(result, [](const Row& row) { return row.z == 0 && std::abs(row.x - 4.5) < 0.75; }), 0);
    EXPECT_GT(rows_where(result, [](const Row& row) { return row.z == 4 && std::abs(row.x - 4.5) < 0.75; }), 5);
    EXPECT_LT(closest_pair_by_brute_force(result.rows), 0.2);
  }
}

TEST_P(GroundCases, AnAlignedBoxHasAllFourCornersOnTheGround) {
  const Result result = place(kSlope30 + std::string(R"(
assets: {box: {size: [4, 2], z: [-0.4, 1]}}
layers: [{name: a, zone: {rect: [0, 0, 40, 40]}, assets: box, count: 20, scale: [0.5, 1.5], align: 1}])"));
  ASSERT_EQ(result.rows.size(), 20U);
  for (const Row& row : result.rows) {
    const model::Quaternion turn{row.qx, row.qy, row.qz, row.qw};
    for (const model::Point corner : model::Bounds{{-2, -1}, {2, 1}}.ring()) {
      const model::Point3 offset = turn.turn({corner.x * row.scale, corner.y * row.scale, -0.4 * row.scale});
      EXPECT_NEAR(row.z + offset.z, (row.x + offset.x) * kTan30, 2e-6);
    }
  }
}

TEST_P(GroundCases, TallItemsGoOnlyOnTheTopShelf) {
  const Result result = place(R"(
zones: {board: {rect: [0, 0, 1, 0.4]}}
surfaces: {a: {plane: 0, zone: board}, b: {plane: 0.35, zone: board}, c: {plane: 0.7, zone: board}, d: {plane: 1.05, zone: board}}
assets: {short: {radius: 0.04, height: 0.2}, tall: {radius: 0.04, height: 0.4}}
layers: [{name: items, surface: [a, b, c, d], assets: {short: 9, tall: 1}, count: 100}])");
  EXPECT_EQ(result.rows.size(), 100U) << "one board holds about 40";
  for (const Row& row : result.rows) EXPECT_TRUE(row.asset == 0 || row.surface == 3);
  for (int shelf = 0; shelf < 4; ++shelf)
    EXPECT_GT(rows_where(result, [&](const Row& row) { return row.surface == shelf; }), 14);
}

STREW_ON_ALL_BACKENDS(Ground);

TEST_P(Ground, HintsChooseAmongTheFloorsOfANavMesh) {
  const ScratchFolder folder;
  folder.write("m.nav", nav_mesh({{"low", {{0, 0}, {9, 9}}, {0, 0, 0}},
                                  {"mid", {{0, 0}, {5, 9}}, {0, 0, 3}},
                                  {"top", {{0, 0}, {9, 9}}, {0, 0, 6}}}));
  const auto heights = [&](const char* keys) {
    std::vector<double> found;
    const std::string yaml =
        fmt::format("surfaces: {{m: {{navmesh: m.nav}}}}\nlayers: [{{name: a, at: [[2, 2], [7, 2]], {}}}]", keys);
    for (const Row& row : place(folder.scene(yaml).model()).rows) found.push_back(+row.z);
    return found;
  };
  EXPECT_THAT(heights(""), ElementsAre(6, 6));
  EXPECT_THAT(heights("hints: {level: lowest}"), ElementsAre(0, 0));
  EXPECT_THAT(heights("hints: {level: 2}"), ElementsAre(3, 6));
  EXPECT_THAT(heights("hints: {nav_mesh: mid}"), ElementsAre(3));
  EXPECT_THAT(heights("hints: {nav_mesh: 'mid, low'}"), ElementsAre(3, 0));
  EXPECT_THAT(heights("hints: {nav_mesh: 'mid, *'}"), ElementsAre(3, 6));
  EXPECT_THAT(heights("surface: m/low"), ElementsAre(0, 0));
}

TEST_P(Ground, AllLevelsAreDrawnFromEvenlyByFloorArea) {
  for (const char* request : {"count: 2000, attempts: 1", "density: 16", "fill: true, spacing: 0.2, attempts: 2"}) {
    const Result result = place(fmt::format(R"(
surfaces: {{hall: {{plane: 0, zone: {{rect: [0, 0, 10, 10]}}}}, gallery: {{plane: 3, zone: {{rect: [0, 0, 10, 2.5]}}}}}}
layers: [{{name: a, hints: {{level: all}}, {}}}])",
                                            request));
    EXPECT_THAT(result.refusals, testing::IsEmpty());
    EXPECT_NEAR(static_cast<double>(rows_where(result, [](const Row& row) { return row.z == 3; })) /
                    static_cast<double>(result.rows.size()),
                0.2, 0.03)
        << request;
  }
}

TEST_P(Ground, EachRuleRefusesAPointForItsOwnReason) {
  const ScratchFolder folder;
  folder.write("half.r16", raw_samples(2, 2, [](int column, int) { return column; }));
  for (const auto& [keys, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"at: [[25, 5]]", "no_ground"},
           {"at: [[0.4, 5]]", "no_ground"},
           {"at: [[1, 5]], margin: 0.6", "no_ground"},
           {"at: [[9.6, 5]]", "nogo"},
           {"at: [[2, 5]], slope: [0, 5]", "slope"},
           {"at: [[2, 5]], altitude: [1, 9]", "altitude"},
           {"at: [[2, 5]], mask: half.r16", "mask"},
           {"at: [[2, 5]], max_gap: 0.049", "grounding"},
           {"at: [[2, 8]], surface: ramp", "headroom"},
           {"at: [[2, 5]], context: {require: near_wall}", "context"},
           {"at: [[2, 5]], max_gap: 0.051, context: {radius: 8.1, require: near_water}", ""},
           {"at: [[2, 8]], surface: ramp, headroom: 1", ""}}) {
    const Result result = place(folder
                                    .scene(fmt::format(R"(
surfaces:
  ramp: {{plane: [[0, 0, 0], [10, 0, 1], [0, 1, 0]], zone: {{rect: [0, 0, 20, 10]}}, classes: {{file: half.r16, names: {{65535: water}}}}, nogo: water}}
  roof: {{plane: 1.5, zone: {{rect: [0, 8.4, 4, 10]}}}}
assets: {{disc: {{radius: 0.5, height: 2}}}}
layers: [{{name: a, assets: disc, {}}}])",
                                                       keys))
                                    .model());
    EXPECT_EQ(result.refusals.empty() ? "" : result.refusals[0].reason, reason) << keys;
  }
}

TEST_P(Ground, AMeshHasWallsCeilingsLedgesAndSolids) {
  const Scene scene = Scene::parse(R"(
surfaces: {m: {plane: 0, zone: {rect: [0, 0, 30, 10]}}}
assets: {agent: {radius: 0.4, height: 1.8}}
layers:
- {name: low, assets: agent, hints: {level: lowest}, at: [[3.7, 5], [9.7, 5], [29.7, 5], [3.5, 2], [5, 5]]}
- {name: ledge, assets: agent, max_gap: 0.4, at: [[20.2, 5], [20.5, 7]]}
- {name: sunk, assets: agent, embed: true, at: [[20.2, 3], [21, 3]]})");
  const Result result = place(MeshBuilder()
                                  .floor({{0, 0}, {30, 10}}, 0)
                                  .box({{4, 4}, {6, 6}}, 0, 3)
                                  .floor({{10, 0}, {10.1, 10}}, 1.5)
                                  .box({{20, 1}, {24, 9}}, 0, 0.5)
                                  .in(scene));
  EXPECT_THAT(reasons_of(result), ElementsAre("obstacle", "headroom", "no_ground", "grounding", "obstacle"));
  std::vector<double> heights(result.rows.size());
  std::ranges::transform(result.rows, heights.begin(), [](const Row& row) { return row.z; });
  EXPECT_THAT(heights, ElementsAre(0, 3, 0.5, 0.5)) << "the floor inside the pillar is none";
}

TEST_P(Ground, MaxSinkLimitsHowFarTheGroundRisesIntoTheBase) {
  const ScratchFolder folder;
  folder.write("ramp.r16", raw_samples(2, 2, [](int column, int) { return column; }));
  const MeshBuilder mesh = MeshBuilder().sheet({{0, 0}, {20, 20}}, [](double x, double) { return x / 5; }, 7);
  // On a slope of 1 in 5, a disc of radius 1 is 0.2 under the ground, and twice that once it is sunk.
  for (const auto& [keys, placed] :
       std::initializer_list<std::pair<const char*, std::size_t>>{{"max_sink: 0.202", 1},
                                                                  {"max_sink: 0.198", 0},
                                                                  {"max_sink: 0.402, embed: true", 1},
                                                                  {"max_sink: 0.398, embed: true", 0},
                                                                  {"max_sink: 0.002, align: 1", 1}}) {
    for (const std::string_view ground :
         {"plane: [[0, 0, 0], [5, 0, 1], [0, 1, 0]]", "plane: 0, zone: {rect: [0, 0, 20, 20]}",
          "heightmap: ramp.r16, extent: [0, 0, 20, 20], z: [0, 2]"}) {
      const Scene scene = folder.scene(fmt::format(R"(
surfaces: {{a: {{{}}}}}
assets: {{disc: {{radius: 1, height: 2}}}}
layers: [{{name: a, assets: disc, at: [[10, 10]], {}}}])",
                                                   ground, keys));
      const Result result = place(ground.starts_with("plane: 0") ? mesh.in(scene) : scene.model());
      EXPECT_EQ(result.rows.size(), placed) << ground << ", " << keys;
      EXPECT_THAT(reasons_of(result), testing::Each("grounding"));
    }
  }
}

TEST_P(Ground, AFaceOver45DegreesSteeperThanTheFloorIsAWall) {
  const Scene scene = Scene::parse(R"(
surfaces: {m: {plane: 0, zone: {rect: [0, 0, 20, 20]}}}
assets: {disc: {radius: 1, height: 0.5}}
layers: [{name: a, assets: disc, at: [[9.5, 10]], max_sink: 100}])");
  for (const double floor : {0, 10, 25}) {
    for (const double steeper : {44, 46}) {
      const auto height = [&](double x, double) {
        return (x - 10) * std::tan((x < 10 ? floor : floor + steeper) * std::numbers::pi / 180);
      };
      const Result result = place(MeshBuilder().sheet({{0, 0}, {20, 20}}, height, 2).in(scene));
      EXPECT_EQ(reasons_of(result), std::vector<std::string_view>(steeper > 45 ? 1 : 0, "obstacle")) << floor;
    }
  }
}

TEST_P(Ground, ALowSlabIsSunkToTheLowestGroundAndKeepsInsideASteepRim) {
  const Scene scene = Scene::parse(R"(
surfaces: {m: {plane: 0, zone: {rect: [0, 0, 20, 20]}}}
assets: {slab: {size: [4, 1], height: 0.02}}
layers: [{name: a, assets: slab, at: [[5.5, 10], [18.1, 4]], embed: true}])");
  // From the pivot of the first, the ground falls 0.5 in half a metre, and then goes on falling more gently.
  const auto height = [](double x, double) { return x < 6 ? 6 - x : x < 19 ? (6 - x) / 10 : -1.3 - 0.9 * (x - 19); };
  const Result result = place(MeshBuilder().sheet({{0, 0}, {20, 20}}, height, 20).in(scene));
  ASSERT_THAT(reasons_of(result), ElementsAre("no_ground"));
  EXPECT_NEAR(result.rows[0].z, -0.15, 1e-4);
}

TEST_P(Ground, AMaskMultipliesADensityAndWeightsACount) {
  const ScratchFolder folder;
  for (const char* request : {"count: 1250, attempts: 1", "density: 10"}) {
    folder.write("mask.r16", raw_samples(3, 3, [](int column, int) { return column * column / 4.0; }));
    const Result result = place(folder
                                    .scene(fmt::format("layers: [{{name: a, zone: {{rect: [0, 0, 30, 10]}}, mask: "
                                                       "{{file: mask.r16, extent: [0, 0, 30, 10]}}, {}}}]",
                                                       request))
                                    .model());
    std::array<double, 3> thirds{};
    for (const Row& row : result.rows) ++thirds.at(static_cast<std::size_t>(row.x / 10));
    EXPECT_THAT(thirds, ElementsAre(0, testing::DoubleNear(250, 50), testing::DoubleNear(1000, 50))) << request;
  }
}

TEST_P(Ground, RowsCarryTheTagsOfTheirPlace) {
  const Result result = place(R"(
surfaces: {yard: {plane: 0}, tower: {plane: 3, zone: {rect: [99, -1, 101, 1]}}}
obstacles:
  MainRoads: {line: [[0, -9], [0, 9]], width: 2}
  broadleaf: {circle: [20, 0, 1]}
  shed: {rect: [40, 0, 70, 30], tags: [Building]}
  old_waterways: {line: [[80, -9], [80, 9]], solid: false}
  fence_wall: {line: [[120, 0], [130, 0], [140, 8]]}
layers: [{name: a, context: {}, at: [[5.9, 0], [6.1, 0], [22, 0], [55, -4], [38, -2], [84, 0], [100, 0], [130, -1]]}])");
  std::vector<int> tags(result.rows.size());
  std::ranges::transform(result.rows, tags.begin(), [](const Row& row) { return row.tags; });
  EXPECT_THAT(tags, ElementsAre(2, 32, 0, 1, 1 + 4, 8 + 32, 16 + 32, 1));
}

TEST_P(Ground, RotateLaysAnAssetDownAndIsPartOfItsRotation) {
  const Result result = place(R"(
assets: {can: {radius: 0.25, height: 2, rotate: [0, 90, 0]}}
layers: [{name: a, assets: can, at: [[0, 0], [0, 1.9], [0.5, 0]], yaw: 90}])");
  EXPECT_THAT(reasons_of(result), ElementsAre("collision"));
  const Row& row = result.rows.at(0);
  const model::Point3 axis = model::Quaternion{row.qx, row.qy, row.qz, row.qw}.turn({0, 0, 1});
  EXPECT_NEAR(axis.y, 1, 1e-6);
  EXPECT_NEAR(+row.z, 0.25, 1e-9);
}

TEST(GroundErrors, NameTheirLineAndCause) {
  const ScratchFolder folder;
  const std::string nav = nav_mesh({{"hall", {{0, 0}, {9, 9}}, {}}, {"gallery", {{0, 0}, {3, 9}}, {0, 0, 4}}});
  folder.write("m.nav", nav);
  folder.write("cut.nav", nav.substr(0, nav.size() - 9));
  folder.write("half.nav", nav.substr(0, nav.find("gallery")));
  folder.write("odd.r16", "123456");
  for (const auto& [surface, keys, message] : std::initializer_list<std::array<const char*, 3>>{
           {"navmesh: m.nav", "hints: {nav_mesh: galery}", ":2: unknown group 'galery'"},
           {"navmesh: m.nav", "surface: m/attic", "gallery, hall"},
           {"navmesh: m.nav", "surface: roof", ":2: unknown surface 'roof'"},
           {"navmesh: m.nav", "hints: {level: 3}", ":2: layer 'a' asks for level 3"},
           {"navmesh: m.nav", "hints: {level: top}", ":2: unknown level 'top'"},
           {"navmesh: m.nav, nogo: lava", "", ":1: unknown class, material or group 'lava'"},
           {"navmesh: m.nav", "zone: {rect: [20, 0, 30, 9]}", ":2: 'zone' misses its surface entirely"},
           {"navmesh: m.nav", "zone: {rect: [5, 0, 9, 9]}, hints: {nav_mesh: gallery}", "misses its surface entirely"},
           {"navmesh: m.nav", "context: {radius: 26}", "must be from 0.5 to 25 m"},
           {"navmesh: m.nav", "context: {radius: 0.4}", "must be from 0.5 to 25 m"},
           {"navmesh: m.nav", "context: {avoid: near_wal}", "near_wall"},
           {"navmesh: cut.nav", "", "is truncated: it ends before a node's"},
           {"navmesh: half.nav", "", "is truncated: its portals and walls name 2 nodes"},
           {"navmesh: absent.nav", "", ":1: cannot read"},
           {"heightmap: odd.r16, extent: [0, 0, 1, 1], z: [0, 1]", "", "it is truncated, or needs `size"},
           {"heightmap: odd.r16, size: [3, 1], z: [0, 1]", "", "give it `extent"},
           {"heightmap: odd.r16, size: [3, 1], extent: [0, 0, 1, 1]", "", "give it `z: [low, high]`"},
           {"plane: [[0, 0, 0], [1, 1, 1], [2, 2, 0]]", "", "not on one line"},
           {"plane: 0", "", "the ground is unbounded"}}) {
    EXPECT_THAT(error_in(fmt::format("surfaces: {{m: {{{}}}}}\nlayers: [{{name: a, count: 1, {}}}]", surface, keys),
                         folder.path()),
                HasSubstr(message));
  }
}

TEST(Probe, GivesTheFloorsTheTagsAndWhatStopsEachLayer) {
  const Scene scene = Scene::parse(R"(
surfaces: {yard: {plane: 0, zone: {rect: [0, 0, 40, 40]}}, deck: {plane: 3, zone: {rect: [0, 0, 20, 20]}}}
obstacles: {road: {line: [[0, 12], [40, 12]], z: [0, 0.1]}}
assets: {mast: {radius: 0.2, height: 5}}
layers:
- {name: first, at: [[10, 10.5]], surface: deck}
- {name: masts, count: 5, assets: mast, surface: yard}
- {name: shy, density: 0.01, keep_away: {first: 1}}
- {name: free, count: 1, surface: yard})");
  const strew::Probe found = probe(scene, 10, 10);
  ASSERT_EQ(found.surfaces.size(), 2U);
  EXPECT_TRUE(found.surfaces[0].name == "deck" && found.surfaces[0].z == 3 && found.surfaces[0].level == 2);
  EXPECT_THAT(found.surfaces[0].tags, ElementsAre("open_field"));
  EXPECT_EQ(found.surfaces[1].dominant, "near_road");
  EXPECT_EQ(probe(scene, 10, 10, 1).surfaces[1].dominant, "open_field");
  const auto stopped_by = [](const char* reason) { return Field(&ProbedLayer::reason, reason); };
  EXPECT_THAT(found.layers,
              ElementsAre(stopped_by(""), stopped_by("headroom"), stopped_by("keep_away"), stopped_by("")));
  EXPECT_THAT(probe(scene, 50, 10).layers,
              ElementsAre(stopped_by("no_ground"), stopped_by("zone"), stopped_by("zone"), stopped_by("zone")));
}

}  // namespace
}  // namespace strew::test
