// Faults planted in strew's own rows, one at a time.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/ground_files.hpp"

namespace strew::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

struct PlantedOnGround {
  const char* rule;
  const char* keys;
  std::function<void(Row&)> spoil;
};

std::function<void(Row&)> move_to(double x, double y, double z) {
  return [=](Row& row) {
    row.x = x;
    row.y = y;
    row.z = z;
  };
}

void expect_caught(const model::Scene& scene, const PlantedOnGround& planted) {
  SCOPED_TRACE(planted.keys);
  Result result = solve_tuned(scene, {.backend = Backend::kCpu}, {});
  ASSERT_TRUE(result.refusals.empty() && verifies(scene, result));
  planted.spoil(result.rows.back());
  EXPECT_THAT(rules_broken(scene, result.rows), Contains(planted.rule));
}

TEST(VerifyGround, CatchesEachRuleOfASheet) {
  const ScratchFolder folder;
  folder.write("half.r16", raw_samples(2, 2, [](int column, int row) { return column * row; }));
  folder.write("hill.r16", raw_samples(4, 4, [](int column, int) { return column == 3 ? 1 : 0; }));
  for (const PlantedOnGround& planted : std::initializer_list<PlantedOnGround>{
           {"grounding", "", [](Row& row) { row.z += 0.001; }},
           {"grounding", "", [](Row& row) { row.clearance = 0.001F; }},
           {"grounding", "", [](Row& row) { row.surface = 1; }},
           {"pose", "", [](Row& row) { row.qx = 0.001F; }},
           {"no_ground", "", move_to(-1, 5, 0)},
           {"no_ground", "margin: 1", move_to(1.499, 5, 0)},
           {"nogo", "", move_to(19.501, 5, 0)},
           {"slope", "slope: [0, 5]", move_to(30, 30, 2)},
           {"altitude", "altitude: [0, 1]", move_to(30, 30, 2)},
           {"mask", "mask: {file: half.r16, extent: [0, 0, 20, 40]}", move_to(9.999, 5, 0)},
           {"grounding", "max_gap: 0.19", move_to(30, 30, 2)},
           {"grounding", "embed: true", move_to(30, 30, 2)},
           {"grounding", "max_sink: 0.19", move_to(30, 30, 2)},
           {"grounding", "align: 0, grounding: pivot", [](Row& row) { row.z = row.clearance = -0.1F; }},
           {"pose", "align: 1", move_to(30, 30, 2)},
           {"headroom", "", move_to(5, 29.501, 0)},
           {"headroom", "headroom: 3", move_to(12, 20, 0)},
           {"obstacle", "", move_to(12, 25, 0)},
           {"context", "context: {radius: 2, avoid: near_water}", move_to(18.001, 5, 0)},
           {"context", "context: {radius: 2}", [](Row& row) { row.tags ^= 16; }},
           {"context", "", [](Row& row) { row.tags = 1; }}}) {
    expect_caught(folder
                      .scene(fmt::format(R"(
surfaces:
  hill: {{heightmap: hill.r16, extent: [0, 0, 40, 40], z: [0, 4], classes: {{file: half.r16, names: {{65535: water}}}}, nogo: water}}
  roof: {{plane: 1.9, zone: {{rect: [0, 30, 10, 40]}}}}
obstacles: {{lamp: {{circle: [12, 20, 1], z: [2.5, 3]}}, beam: {{circle: [12, 25, 1], z: [1.99, 3]}}}}
assets: {{disc: {{radius: 0.5, height: 2}}}}
layers: [{{name: a, surface: hill, assets: disc, at: [[12, 5]], jitter: 0.1, {}}}])",
                                         planted.keys))
                      .model(),
                  planted);
  }
}

TEST(VerifyGround, CatchesEachRuleOfAMesh) {
  for (const PlantedOnGround& planted : std::initializer_list<PlantedOnGround>{
           {"obstacle", "", move_to(3.501, 5, 0)},
           {"grounding", "", move_to(5, 5, 0)},
           {"headroom", "hints: {level: lowest}", move_to(9.501, 5, 0)},
           {"grounding", "", move_to(10.05, 5, 0)},
           {"no_ground", "", move_to(15, 9.501, 0)},
           {"nogo", "", move_to(29.501, 5, 0)},
           {"grounding", "max_gap: 0.4", move_to(20.45, 5, 0.5)},
           {"context", "context: {radius: 1, avoid: near_corner}", move_to(3.4, 3.4, 0)}}) {
    const Scene scene = Scene::parse(fmt::format(R"(
surfaces: {{m: {{plane: 0, zone: {{rect: [0, 0, 40, 10]}}}}}}
assets: {{disc: {{radius: 0.5, height: 2}}}}
layers: [{{name: a, assets: disc, at: [[15, 5]], {}}}])",
                                                 planted.keys));
    expect_caught(MeshBuilder()
                      .floor({{0, 0}, {30, 10}}, 0)
                      .box({{4, 4}, {6, 6}}, 0, 3)
                      .floor({{10, 0}, {10.1, 10}}, 1.5)
                      .box({{20, 1}, {24, 9}}, 0, 0.5)
                      .material("lava")
                      .floor({{30, 0}, {40, 10}}, 0)
                      .in(scene, {"lava"}),
                  planted);
  }
}

TEST(VerifyGround, HoldsDistancesWithinALevelOnly) {
  const Scene scene = Scene::parse(R"(
surfaces: {low: {plane: 0}, high: {plane: 4}}
assets: {agent: {radius: 0.5, height: 2}}
layers: [{name: a, assets: agent, surface: [low, high], zone: {rect: [0, 0, 9, 9]}, count: 2}])");
  const Row low{.id = 0, .asset = 0, .x = 5, .y = 5};
  EXPECT_THAT(rules_broken(scene.model(), {low, {.id = 1, .asset = 0, .x = 5, .y = 5, .z = 4, .surface = 1}}),
              testing::IsEmpty());
  EXPECT_THAT(rules_broken(scene.model(), {low, {.id = 1, .asset = 0, .x = 5.9, .y = 5}}), ElementsAre("collision"));
}

TEST(VerifyArrangement, CatchesEachRuleOfParentsPointsAndSeats) {
  const ScratchFolder folder;
  folder.write("linked.csv", "id,link,table\n1,k,0\n2,k,\n");
  folder.write("foes.csv", "id,avoid,table\n1,,0\n2,1,\n");
  const auto to_first_table = [](Row& row) {
    row.x -= 5;
    row.parent = 0;
  };
  const auto to_next_table = [](Row& row) {
    row.x += 5;
    row.parent = 1;
  };
  for (const PlantedOnGround& planted : std::initializer_list<PlantedOnGround>{
           {"parent", "around: {layer: tables, radius: [2, 3]}, count: 1", move_to(5, 3.001, 0)},
           {"parent", "around: {layer: tables, radius: [2, 3]}, count: 1", move_to(5, 1.999, 0)},
           {"parent", "around: {layer: tables, radius: [2, 3]}, count: 1", to_first_table},
           {"pose", "around: {layer: tables, radius: [2, 3]}, count: 1, face: tables",
            [](Row& row) { row.qz = -row.qz; }},
           {"zone", "on_top_of: tables, count: 1, margin: 0.1", move_to(5.601, 0, 0.75)},
           {"grounding", "on_top_of: tables, count: 1", [](Row& row) { row.z = 0; }},
           {"site", "at: [[9, 9]]", move_to(9, 9.001, 0)},
           {"site", "grid: {origin: [9, 9], step: [1, 1], shape: [2, 2]}, jitter: 0.1", move_to(10, 10.101, 0)},
           {"site", "hex: {pitch: 1}, zone: {circle: [20, 0, 3]}", [](Row& row) { row.x -= 0.001; }},
           {"parent", "on_seats_of: tables", [](Row& row) { row.x += 0.001; }},
           {"pose", "on_seats_of: tables", [](Row& row) { row.qz = -row.qz; }},
           {"parent", "on_seats_of: tables", to_first_table},
           {"seating", "on_seats_of: tables, occupants: linked.csv", to_next_table},
           {"seating", "on_seats_of: tables, occupants: foes.csv", to_first_table}}) {
    expect_caught(Scene::parse(fmt::format(R"(
assets: {{table: {{radius: 0.7, height: 0.75, seats: {{style: round, count: 4}}}}}}
layers:
- {{name: tables, assets: table, at: [[0, 0], [5, 0]]}}
- {{name: it, {}}})",
                                           planted.keys),
                               folder.path())
                      .model(),
                  planted);
  }
}

}  // namespace
}  // namespace strew::test
