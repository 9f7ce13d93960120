#include <gmock/gmock.h>

#include "host/run/job.hpp"
#include "src/stored/scene_json.hpp"
#include "tests/random_scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::HasSubstr;

std::string error_from(const std::string& yaml, const std::filesystem::path& folder = {}) {
  try {
    solve(Scene::parse(yaml, folder));
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(BadInput, ALayersFaultIsNamedWithItsFileLineAndCause) {
  for (const auto& [line, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"spaceing: 1", "unknown key 'spaceing'; did you mean 'spacing'? Allowed: name, zone"},
           {"collision: complex", "Allowed: bounds, disabled"},
           {"spacing: {distance: 1, mode: centre}", "did you mean 'center'?"},
           {"spacing: .nan", "must be a finite number"},
           {"spacing: nan", "must be a finite number"},
           {"margin: inf", "must be a finite number"},
           {"spacing: -1", "must not be negative"},
           {"spacing:", "not empty"},
           {"scale: [2, 1]", "min 2 above its max 1"},
           {"scale: 0", "must be from"},
           {"yaw: [0, 1, 2]", "[min, max]"},
           {"relax: 0.31", "from 0 to 0.3"},
           {"attempts: 1.5", "whole number"},
           {"attempts: 0", "from 1 to"},
           {"required: maybe", "true or false"},
           {"density: 1", "cannot both be given"},
           {"count: 2", "given twice"},
           {"mass: 1", "unknown key 'mass'; did you mean 'mask'?"},
           {"colour: red", "unknown key 'colour'. Allowed: name"},
           {"assets: ", "'assets' is empty"},
           {"assets: []", "'assets' is empty"},
           {"assets: tre", "did you mean 'tree'?"},
           {"assets: {tree: 0}", "weight above 0"},
           {"keep_away: {wal: 1}", "did you mean 'wall'?"},
           {"keep_away: {it: 1}", "only earlier ones"},
           {"exclude: {file: absent.gpkg}", "cannot read absent.gpkg"},
           {"exclude: {rect: [5, 0, 1, 1]}", "min above its max"},
           {"exclude: {rect: [0, 0, 1e9, 1]}", "must be from"},
           {"exclude: {rect: [0, 0, 1, 1], width: 2}", "unknown key 'width'"},
           {"exclude: {polygon: [[0, 0], [1, 1]]}", "at least 3 points"},
           {"exclude: {wkt: 'POLYGON ((0 0, 1 1'}", "not valid WKT"},
           {"exclude: [0, 0, 1, 1]", "not bare numbers"},
       }) {
    const std::string error = error_from(
        "assets: {tree: {radius: 1}}\nobstacles: {wall: {points: [[0, 0]]}}\nlayers:\n"
        "- name: it\n  zone: {rect: [0, 0, 9, 9]}\n  count: 1\n  " +
        line + "\n");
    EXPECT_THAT(error, testing::AllOf(testing::StartsWith("scene.yaml:7: "), HasSubstr(cause)));
  }
}

TEST(BadInput, AScenesFaultIsNamedWithItsFileLineAndCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"layers: [{name: a, count: 1}]", "unbounded"},
           {"layers: [{count: 1}]", "needs a `name`"},
           {"layers: [{name: a, zone: z}]", "needs a `count`"},
           {"layers: [{name: z, zone: z, count: 1}]", "already used at scene.yaml:1"},
           {"layers: [{name: a, zone: z, fill: true}]", "needs a `spacing`"},
           {"layers: [{name: a, zone: z, fill: true, spacing: 1, relax: 0.1}]", "does not go with `fill`"},
           {"layers: [{name: a, zone: z, fill: true, spacing: 1e-5}]", "needs more than"},
           {"layers: [{name: a, zone: z, density: 1, per_zone: true}]", "`count` only"},
           {"assets: {a: {radius: 1, size: [1, 1]}}", "cannot both be given"},
           {"assets: {a: {polygon: [[0, 0], [1, 1], [2, 2]]}}", "not on one line"},
           {"obstacles: {a: {shapes: [a]}}", "in terms of itself"},
           {"strew: 2", "reads format 1"},
           {"units: yards", "Allowed: m, cm, mm, ft"},
           {"seed: -1", "whole number"},
           {"include: [absent.yaml]", "cannot read"},
           {"seed: a: b", "not valid YAML"},
           {"seed: &a [*a]", "its own anchor"},
       }) {
    EXPECT_THAT(error_from("zones: {z: {rect: [0, 0, 9, 9]}}\n" + text),
                testing::AllOf(testing::StartsWith("scene.yaml:2: "), HasSubstr(cause)));
  }
  EXPECT_THAT(error_from(""), HasSubstr("no `layers`"));
}

TEST(BadInput, NoTruncationOfASceneDoesWorseThanAnInputError) {
  const std::string yaml = random_scene(4, 20);
  std::size_t rejected = 0;
  for (std::size_t length = 0; length < yaml.size(); length += 3)
    rejected += error_from(yaml.substr(0, length)) != "no error" ? 1U : 0U;
  EXPECT_GT(rejected, yaml.size() / 4);
}

TEST(BadInput, AFaultInAnotherFileNamesThatFile) {
  const ScratchFolder folder;
  folder.write("library.yaml", "assets:\n  a: {radius: big}");
  folder.write("points.csv", "x,y\n1,2\n\n3,four\n");
  EXPECT_THAT(error_from("include: library.yaml", folder.path()), HasSubstr("library.yaml:2: 'radius'"));
  EXPECT_THAT(error_from("zones: {z: {file: points.csv}}", folder.path()),
              HasSubstr("points.csv:4: y must be a finite number"));
}

TEST(SceneFile, EverySpellingOfOneSceneGivesTheSameBytes) {
  const ScratchFolder folder;
  folder.write("lib/assets.yaml", "include: more.yaml\nassets: {a: {radius: 0.3}}");
  folder.write("lib/more.yaml", "include: assets.yaml\nobstacles: {posts: {file: posts.csv, radius: 1}}");
  folder.write("lib/posts.csv", "\xEF\xBB\xBFName;Y;X\r\n\"p;1\";2,5;3\r\n\r\np2;7;6\r\n");
  folder.write("zone.wkt", "POLYGON ((0 0, 5 0, 5 9, 0 9, 0 0))\nPOLYGON ((5 0, 9 0, 9 9, 5 9, 5 0))\n");
  const Result plain = place_on_cpu(R"(
assets: {a: {radius: 0.3}}
obstacles: {posts: {points: [[3, 2.5], [6, 7]], radius: 1}}
layers: [{name: it, zone: {rect: [0, 0, 9, 9]}, assets: a, density: 0.5}])");
  ASSERT_GT(plain.rows.size(), 15U);
  for (
      const char* spelling :
      {R"({"include": ["lib/assets.yaml"], "layers": [{"name": "it", "zone": {"file": "zone.wkt"}, "assets": {"a": 2}, "density": 5e-1}]})",
       R"(
include: lib/assets.yaml
zones: {all: [west, {wkt: 'POLYGON ((4 0, 9 0, 9 9, 4 9, 4 0))'}], west: {rect: [0, 0, 6, 9]}}
layers:
- <<: [&mine {name: it, assets: [a]}, {name: other, density: 9, zone: all}]
  density: 0.5)"}) {
    EXPECT_TRUE(same_bytes(plain, solve(Scene::parse(spelling, folder.path())))) << spelling;
  }
}

TEST(SceneFile, ABowTieIsRepairedWithAWarningAndKeepsBothLobes) {
  const Result result =
      place_on_cpu("layers: [{name: a, count: 400, zone: {polygon: [[0, 0], [10, 10], [10, 0], [0, 10]]}}]");
  EXPECT_THAT(result.summary.warnings, testing::ElementsAre("scene.yaml:1: polygon: repaired 1 invalid polygon"));
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(result.rows, [](const Row& row) { return row.x < 5; })), 200,
              40);
  for (const Row& row : result.rows) EXPECT_LT(std::abs(row.y - 5), std::abs(row.x - 5));
}

TEST(ResolvedScene, HoldsAllThatDecidesThePlacements) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    const Scene scene = Scene::parse(random_scene(seed, 100));
    std::string arrays;
    const std::string json = store_scene(scene.model(), {}, [&](std::string_view bytes) { arrays += bytes; });
    const auto read = [&](std::uint64_t first, std::span<std::byte> into) {
      std::ranges::copy(std::as_bytes(std::span(arrays).subspan(first, into.size())), into.begin());
    };
    const model::Scene stored = restore_scene(json, {arrays.size(), read}, "resolved.json");
    Job job(stored, {.seed = scene.model().seed});
    EXPECT_TRUE(same_bytes(solve(scene), collect(job)));
  }
}

}  // namespace
}  // namespace strew::test
