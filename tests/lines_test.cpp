#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "host/model/scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

std::string town_with(std::string_view layer) {
  return fmt::format(R"(
obstacles:
  road: {{shapes: [{{line: [[0, 0], [40, 0], [60, 25], [55, 60]], width: 4}}, {{line: [[20, -20], [22, 30]], width: 3}}]}}
  shed: {{rect: [30, 3, 34, 6]}}
zones:
  plots:
    - {{polygon: [[0, 70], [30, 80], [26, 95], [-4, 85]]}}
    - {{rect: [32, 66, 44, 99]}}
    - {{circle: [60, 80, 9]}}
assets: {{car: {{size: [4.5, 1.8], height: 1.5}}, post: {{radius: 0.2, height: 1}}, half: {{semicircle: 1, height: 1}}}}
{})",
                     layer);
}

constexpr std::array kLinesOfEveryKind{
    "layers: [{name: a, assets: post, along: {of: road, every: 1.5, offset: 0.5, turn: toward}}]",
    "layers: [{name: a, assets: [car, half], along: {of: road, every: [4, 7], gap: 0, rows: {count: 2, step: 3}}}]",
    "layers: [{name: a, assets: [car, post], count: [130, 150], attempts: 9, along: {of: road, gap: 0.2}, spacing: 1}]",
    "layers: [{name: a, assets: car, count: 40, attempts: 9, face: shed,"
    " along: {of: {polygon: [[0, 40], [50, 70], [40, 99], [-9, 90]]}, gap: 1, side: inside}}]",
    "layers: [{name: a, assets: post, zone: plots, along: {of: plots, every: 1}, jitter: 1, attempts: 3}]",
    "layers: [{name: a, along: {of: {arc: [20, 50, 9, 300, 10]}, every: 2}},"
    " {name: b, assets: post, around: {layer: a, radius: 1}, count: 5, attempts: 3}]",
    "surfaces: {low: {plane: 0, zone: {rect: [0, -9, 50, 99]}}, high: {plane: 9, zone: {rect: [30, -9, 70, 50]}}}\n"
    "layers: [{name: a, assets: post, along: {of: road, every: 1, gap: 1}, hints: {level: all}},"
    " {name: b, assets: post, count: 120, along: {of: road, offset: 3}, hints: {level: all}, mask: {noise: 20}}]",
    "layers: [{name: a, along: {of: road, every: 5, gap: 0.5}, scale: {range: [1, 1], by: {noise: 40, ramp: {0: 0.5, "
    "1: 1}}}, assets: {car: {weight: {noise: 30}, yaw: 90}, post: {lean: [0, 9]}}}]",
    "layers: [{name: a, assets: half, zone: plots, grid: {step: [2.5, 3], rotation: 20}}]",
    "layers: [{name: a, assets: car, zone: plots, grid: {step: [5, 2], rotation: longest_edge}}]",
    "layers: [{name: a, assets: car, zone: plots, grid: {step: [5, 2], rotation: longest_edge}, count: [20, 30]}]",
    "layers: [{name: a, assets: [post, half], zone: [plots, {rect: [0, 40, 9, 50]}], per_zone: true, count: 40,"
    " hex: {pitch: 2.5, rotation: longest_edge}, face: road}]",
};

STREW_ON_FAST_BACKENDS(Lines);

TEST_P(Lines, EveryKindGivesTheReferencesBytesWholeAndInWindows) {
  for (const char* layer : kLinesOfEveryKind) {
    SCOPED_TRACE(layer);
    const Scene scene = Scene::parse(town_with(layer));
    Result expected = solve(scene, {.backend = Backend::kReference});
    ASSERT_GT(expected.rows.size(), 15U);
    EXPECT_TRUE(verifies(scene, expected));
    EXPECT_TRUE(same_bytes(expected, solve(scene, {.backend = GetParam()})));

    Result joined;
    for (const Window& window : {Window{-99, -99, 25, 999}, Window{25, -99, 999, 999}}) {
      const Result part = solve(scene, {.backend = GetParam(), .window = window});
      joined.rows.insert(joined.rows.end(), part.rows.begin(), part.rows.end());
      joined.refusals.insert(joined.refusals.end(), part.refusals.begin(), part.refusals.end());
    }
    const auto key = [](const auto& item) { return std::pair(+item.layer, +item.id); };
    std::ranges::sort(joined.rows, {}, key);
    std::ranges::sort(joined.refusals, {}, key);
    expected.summary.digest.clear();
    EXPECT_TRUE(same_bytes(expected, joined));
  }
}

void expect_batch_of_runs(const Scene& scene, Backend backend) {
  const BatchResult batch = solve_batch(scene, {5, 7}, {.backend = backend});
  Result expected;
  for (const std::uint64_t seed : {5U, 6U}) {
    const Result run = solve(scene, {.seed = seed, .backend = Backend::kReference});
    expected.rows.insert(expected.rows.end(), run.rows.begin(), run.rows.end());
    expected.refusals.insert(expected.refusals.end(), run.refusals.begin(), run.refusals.end());
  }
  EXPECT_TRUE(same_bytes(expected, {batch.rows, batch.refusals, {}}));
  for (const LayerRun& layer : batch.summary.layer_runs)
    EXPECT_EQ(layer.engine == "cuda_scenes", backend == Backend::kCuda);
}

TEST_P(Lines, EveryKindIsTheSameInABatch) {
  for (const char* layer : kLinesOfEveryKind) {
    SCOPED_TRACE(layer);
    expect_batch_of_runs(Scene::parse(town_with(layer)), GetParam());
  }
}

constexpr const char* kPens = "x,y,sheep\n4,3,3\n24,8,20\n";

std::string pens_with(std::string_view keys) {
  return fmt::format(
      "zones: {{pens: {{file: pens.csv, radius: 6}}}}\n"
      "layers: [{{name: it, count: {{attribute: sheep, of: pens}}, spacing: 1, {}}}]",
      keys);
}

TEST_P(Lines, CountsForEachFeatureAreTheSameInABatch) {
  const ScratchFolder folder;
  folder.write("pens.csv", kPens);
  for (const char* keys : {"attempts: 9", "arrange: packed", "grid: {step: 2, rotation: longest_edge}"})
    expect_batch_of_runs(folder.scene(pens_with(keys)), GetParam());
}

/// The rules that the verifier finds broken once the scene's first row is moved and turned.
std::set<std::string> broken_by_moving(const Scene& scene, double east, double north, double degrees = 0) {
  std::vector<Row> rows = solve(scene, {.backend = Backend::kCpu}).rows;
  Row& row = rows.at(0);
  const double half = std::atan2(+row.qz, +row.qw) + degrees * std::numbers::pi / 360;
  row.x += east;
  row.y += north;
  row.qz = static_cast<float>(std::sin(half));
  row.qw = static_cast<float>(std::cos(half));
  return rules_broken(scene.model(), rows);
}

TEST(VerifyLines, CatchesARowThatIsMovedOrTurned) {
  struct Tampering {
    const char* keys;
    double east;
    double north;
    double degrees;
    const char* rule;
  };
  for (const auto& [keys, east, north, degrees, rule] : std::initializer_list<Tampering>{
           {"along: {of: road, every: 9, offset: 1}", 0.001, 0, 0, "site"},
           {"along: {of: road, every: 9, offset: 1}", 0, 0.001, 0, "site"},
           {"along: {of: road, every: 9, offset: 1, turn: toward}", 0, 0, 180, "pose"},
           {"along: {of: road, every: [8, 12]}", 1.001, 0, 0, "site"},
           {"along: {of: road, offset: 1, side: left}, count: 1", 0, -6, 0, "site"},
           {"along: {of: road, offset: 1, side: left}, count: 1", 0, 0, 0.01, "pose"},
           {"along: {of: road, gap: 1, side: left}, count: 1", 0, 0.001, 0, "site"},
           {"along: {of: road, gap: 1, side: left}, count: 1", 0, -0.001, 0, "site"},
           {"along: {of: road, gap: 1, side: left}, count: 1, yaw: [0, 360]", 0, 0, 20, "site"},
           {"zone: plot, count: 1, face: road", 0, 0, 0.01, "pose"},
           {"zone: plot, margin: 3, count: 1, grid: {step: [3, 5]}", 0.001, 0, 0, "site"},
           {"zone: plot, margin: 3, count: 1, grid: {step: 4, rotation: longest_edge}", 0.001, 0, 0, "site"},
           {"zone: plot, margin: 3, count: 1, hex: {pitch: 4, rotation: longest_edge}", 0, 0, 60, "pose"}}) {
    SCOPED_TRACE(keys);
    const Scene scene = Scene::parse(fmt::format(R"(
zones: {{road: {{line: [[0, 0], [900, 0]], width: 4}}, plot: {{polygon: [[0, 20], [40, 30], [35, 50], [0, 45]]}}}}
assets: {{box: {{size: [2, 1]}}}}
layers: [{{name: it, assets: box, {}}}])",
                                                 keys));
    EXPECT_THAT(broken_by_moving(scene, 0, 0), testing::IsEmpty());
    EXPECT_THAT(broken_by_moving(scene, east, north, degrees), testing::ElementsAre(rule));
  }
}

TEST(VerifyLines, CatchesARowInAnotherFeature) {
  const ScratchFolder folder;
  folder.write("pens.csv", kPens);
  const Scene scene = folder.scene(pens_with("margin: 1"));
  const Row first = solve(scene, {.backend = Backend::kCpu}).rows.at(0);
  EXPECT_THAT(broken_by_moving(scene, 24 - first.x, 8 - first.y), testing::Contains("zone"));
}

}  // namespace
}  // namespace strew::test
