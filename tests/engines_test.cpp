// Which engine takes which layer. A layer that slipped onto a slower one would still give the right bytes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/ground_files.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::AnyOf;
using testing::ElementsAre;

/// Kinds of ground on a square from the origin.
class Landscape {
 public:
  static constexpr std::array<std::string_view, 5> kKinds{"flat", "ramp", "hills", "decks", "mesh"};

  explicit Landscape(double side) : side_(side) {
    folder_.write("hills.r16", raw_samples(41, 41, [](int column, int row) { return wave(17 * column, 23 * row); }));
    folder_.write("mask.r16", raw_samples(9, 9, [](int column, int row) { return wave(70 * column, 50 * row); }));
  }

  /// SIDE in the layers stands for the square's side.
  model::Scene scene(std::string_view kind, std::string layers) const {
    const std::string side = fmt::format("{}", side_);
    std::string yaml = fmt::format(R"(
surfaces: {}
obstacles: {{road: {{line: [[0, 3], [SIDE, 20]], width: 1}}}}
assets: {{disc: {{radius: 0.3, height: 1.7}}, box: {{size: [0.9, 0.5], z: [-0.2, 0.4]}}}}
layers: [{}])",
                                   surfaces(kind), std::move(layers));
    for (std::size_t at = 0; (at = yaml.find("SIDE")) != std::string::npos;) yaml.replace(at, 4, side);
    const Scene scene = folder_.scene(yaml);
    if (kind != "mesh") return scene.model();
    const auto height = [&](double x, double y) { return side_ / 20 * wave(700 * x / side_, 900 * y / side_); };
    return MeshBuilder().sheet({{0, 0}, {side_, side_}}, height, 24).in(scene);
  }

 private:
  /// From 0 to 1, by degrees.
  static double wave(double x, double y) { return 0.5 + 0.5 * model::direction_at(x).x * model::direction_at(y).y; }

  std::string surfaces(std::string_view kind) const {
    if (kind == "hills")
      return fmt::format("{{a: {{heightmap: hills.r16, extent: [0, 0, SIDE, SIDE], z: [0, {}]}}}}", side_ / 20);
    if (kind == "decks")
      return "{a: {plane: 0, zone: &all {rect: [0, 0, SIDE, SIDE]}}, b: {plane: 4, zone: *all}, "
             "c: {plane: 8, zone: {circle: [9, 9, 20]}}}";
    return fmt::format("{{a: {{plane: {}, zone: {{rect: [0, 0, SIDE, SIDE]}}}}}}",
                       kind == "ramp" ? "[[0, 0, 0], [10, 0, 2], [0, 10, 1]]" : "0");
  }

  double side_;
  ScratchFolder folder_;
};

std::vector<std::string> engines_of(const Result& result) {
  std::vector<std::string> engines(result.summary.layer_runs.size());
  std::ranges::transform(result.summary.layer_runs, engines.begin(), &LayerRun::engine);
  return engines;
}

STREW_ON_FAST_BACKENDS(Engines);

// On the CPU the layers are large enough for cell classes and ground samples, which the random scenes seldom are.
TEST_P(Engines, EveryRuleOnEveryGroundTakesATunedEngineAndGivesTheReferencesBytes) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  const int side = on_gpu ? 15 : 70;
  const Landscape landscape(side);
  const std::string count = fmt::format("{{name: it, count: {}, attempts: 6, ", side * side);
  const std::string centres = fmt::format("{{name: centres, count: {}, spacing: 2}}, ", side * side / 15);
  const std::string species = "assets: {disc: {weight: {noise: 9}, spacing: 1.2}, box: {lean: [0, 5]}}";
  const std::vector<std::string> layers{
      count + "assets: box, align: 1, scale: [0.6, 1.2]}",
      count + "assets: [disc, box], embed: true, slope: [0, 14], altitude: [0, 9], keep_away: {road: 1}}",
      count + "assets: box, max_gap: 0.15, face: [7, -5], mask: {file: mask.r16, extent: [0, 0, SIDE, SIDE]}}",
      count + "assets: disc, hints: {level: all}, context: {radius: 3, avoid: [near_road]}}",
      "{name: it, assets: disc, fill: true, spacing: 1.2, attempts: 4, align: 0.5, embed: true}",
      "{name: it, assets: box, density: 0.9, attempts: 4, align: 1, hints: {level: all}}",
      "{name: it, assets: box, hex: {pitch: 1}, jitter: 0.3, attempts: 3, embed: true}",
      "{name: it, assets: disc, fill: true, spacing: {distance: {noise: 9, ramp: {0: 1, 1: 4}}}, attempts: 4}",
      "{name: it, " + species + ", density: 0.7, attempts: 4, " +
          "mask: {distance: road, ramp: {0: 0, 4: 1}}, scale: {range: [0.8, 1], by: {noise: 5, ramp: {0: 0.5, 1: 1}}}}",
      centres + "{name: it, assets: disc, around: {layer: centres, radius: 2}, count: 15, attempts: 5, face: centres}"};
  for (std::size_t ground = 0; ground < Landscape::kKinds.size(); ++ground) {
    // A simulator is slow, so there each ground gets every other layer.
    for (std::size_t i = on_gpu ? ground % 2 : 0; i < layers.size(); i += on_gpu ? 2 : 1) {
      SCOPED_TRACE(fmt::format("{}: {}", Landscape::kKinds.at(ground), layers[i]));
      const model::Scene scene = landscape.scene(Landscape::kKinds.at(ground), layers[i]);
      const Result result = place(scene);
      EXPECT_GT(result.rows.size(), static_cast<std::size_t>(side * side / 20));
      EXPECT_TRUE(same_bytes(solve_tuned(scene, {.backend = Backend::kReference}, {}), result));
      EXPECT_THAT(engines_of(result).back(), on_gpu ? testing::Matcher<std::string>(AnyOf("cuda_buckets", "cuda_discs"))
                                                    : testing::Matcher<std::string>(AnyOf("buckets", "discs")));
    }
  }
}

/// Three storeys whose floors are uneven by up to `roughness`. The lower two are slabs with a crack, a hole and a kerb.
MeshBuilder car_park(double roughness) {
  MeshBuilder mesh;
  for (const double z : {0.0, 2.5}) {
    mesh.box({{0, 0}, {9, 20}}, z - 0.3, z).box({{9, 0}, {14, 8}}, z - 0.3, z + roughness);
    mesh.box({{9.002, 11}, {14, 20}}, z - 0.3, z).box({{14, 0}, {20, 20}}, z - 0.3, z - roughness);
    mesh.box({{3, 4}, {5, 4.2}}, z, z + 0.008).box({{16, 9}, {16.4, 9.4}}, z - 0.1, z + 2.2);
  }
  const auto top = [&](double x, double y) { return 5 + x / 10 + roughness * model::direction_at(97 * x + 61 * y).x; };
  return mesh.sheet({{1, 2}, {17, 13}}, top, 9);
}

// The reference looks for no flush floor, and takes every body through the walks and the gap query.
TEST_P(Engines, BodiesOnStoreysOfAMeshAreJudgedAsByTheReference) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  const std::array rules{"align: 1, max_gap: 0.003", "max_gap: 0.05, max_sink: 0.002, contain: pivot",
                         "align: 1, margin: 0.1, embed: true, spacing: {distance: 0.2, mode: footprint}, relax: 0.3"};
  const std::array roughnesses{0.0, 0.002, 0.02};
  for (std::size_t i = 0; i < 9; i += on_gpu ? 4 : 1) {
    SCOPED_TRACE(fmt::format("{}, uneven by {}", rules.at(i % 3), roughnesses.at(i / 3)));
    const model::Scene scene = car_park(roughnesses.at(i / 3))
                                   .in(Scene::parse(fmt::format(R"(
level_gap: 1
surfaces: {{a: {{plane: 0, zone: {{rect: [0, 0, 20, 20]}}}}}}
assets: {{car: {{size: [2, 0.9], height: 1.2}}, drum: {{radius: 0.5, height: 2.3}}}}
layers: [{{name: it, assets: [car, drum], count: {}, attempts: 2, hints: {{level: all}}, {}}}])",
                                                                on_gpu ? 120 : 400, rules.at(i % 3))));
    const Result result = place(scene);
    EXPECT_GT(result.rows.size(), 20U);
    EXPECT_GT(result.refusals.size(), 5U);
    EXPECT_TRUE(same_bytes(solve_tuned(scene, {.backend = Backend::kReference}, {}), result));
  }
}

/// A ragged zone of 150 sides with a hole, and roads at many angles, ponds and sheds in it, far from the origin.
std::string cluttered_map() {
  const auto point = [](double degrees, double radius) {
    const model::Point way = model::direction_at(degrees);
    return fmt::format("[{}, {}]", 600000 + radius * way.x, 5000000 + radius * way.y);
  };
  std::string outline;
  for (int i = 0; i < 150; ++i) outline += point(2.4 * i, 50 + (i * 7) % 11) + ", ";
  std::string roads;
  std::string ponds;
  for (int i = 0; i < 8; ++i) {
    roads += fmt::format("{{line: [{}, {}, {}], width: 0.3}}, ", point(45 * i, 4000), point(45 * i, 35),
                         point(47 * i + 20, 20));
    ponds +=
        fmt::format("{{polygon: [{}, {}, {}]}}, ", point(45 * i, 9), point(45 * i + 30, 10 + i), point(45 * i + 5, 19));
  }
  return fmt::format(R"(
surfaces: {{ground: {{plane: [[600000, 5000000, 0], [600010, 5000000, 3], [600000, 5000010, 1]]}}}}
zones: {{all: {{polygon: [{}], holes: [[{}, {}, {}]]}}}}
obstacles:
  roads: {{shapes: [{}], pad: 0.2}}
  water: {{shapes: [{}], solid: false}}
assets: {{disc: {{radius: 0.2, height: 1.7}}, box: {{size: [0.9, 0.5], z: [-0.2, 1.4]}}}}
layers:
  - {{name: rocks, zone: all, assets: box, count: 150, scale: [0.5, 3], align: 1}})",
                     outline, point(10, 40), point(20, 46), point(30, 39), roads, ponds);
}

TEST_P(Engines, DrawsBesideEdgesObstaclesAndEarlierObjectsAreJudgedAsByTheReference) {
  const double density = GetParam() == Backend::kCuda ? 0.1 : 2;
  for (const char* rules : {"assets: box, align: 1, margin: 0.4",
                            "assets: disc, contain: pivot, context: {radius: 1.5, avoid: [near_water]}",
                            "assets: disc, context: {radius: 0.8, require: [open_field]}, keep_away: {water: 0.7}",
                            "assets: box, keep_away: {rocks: {distance: 2, mode: center}}, within: {roads: 6}"}) {
    const std::string yaml =
        fmt::format("{}\n  - {{name: it, zone: all, density: {}, attempts: 2, {}}}", cluttered_map(), density, rules);
    const Scene scene = Scene::parse(yaml);
    const Result result = place(scene.model());
    EXPECT_GT(result.summary.layers[1].placed, 1000 * density) << rules;
    EXPECT_TRUE(same_bytes(solve_tuned(scene.model(), {.backend = Backend::kReference}, {}), result)) << rules;
  }
}

TEST_P(Engines, AFillAtOneSpacingTakesTheDiscsOnAnySingleSheet) {
  const Landscape landscape(30);
  for (const char* ground : {"flat", "ramp", "hills", "mesh"}) {
    const model::Scene scene =
        landscape.scene(ground, "{name: it, assets: disc, fill: true, spacing: 2, align: 1, embed: true}");
    EXPECT_THAT(engines_of(place(scene)), ElementsAre(GetParam() == Backend::kCuda ? "cuda_discs" : "discs")) << ground;
  }
}

TEST(EnginesOnCpu, TheSummaryNamesEachLayersEngineAndSharesOutTheTime) {
  const Scene scene = Scene::parse(R"(
zones: {all: {rect: [0, 0, 60, 60]}}
layers:
  - {name: none, zone: all, count: 0}
  - {name: few, zone: all, count: 20, spacing: 1, attempts: 50}
  - {name: many, zone: all, count: 900, spacing: 1}
  - {name: full, zone: all, fill: true, spacing: 1})");
  const Result result = solve(scene, {.backend = Backend::kCpu});
  EXPECT_THAT(engines_of(result), ElementsAre("none", "few", "buckets", "discs"));
  double seconds = 0;
  for (const LayerRun& run : result.summary.layer_runs) seconds += run.seconds;
  EXPECT_GT(seconds, 0);
  EXPECT_LE(seconds, result.summary.seconds.solve * (1 + 1e-9));
  EXPECT_EQ(result.summary.layer_runs[2].name, "many");
  EXPECT_EQ(engines_of(solve(scene, {.backend = Backend::kReference})).back(), "reference");
}

}  // namespace
}  // namespace strew::test
