#include <hwy/targets.h>

#include <set>

#include "bench/scenes.hpp"
#include "tests/random_bodies.hpp"
#include "tests/random_crowds.hpp"
#include "tests/random_fields.hpp"
#include "tests/random_ground.hpp"
#include "tests/random_scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

Result by_reference(const Scene& scene) { return solve(scene, {.backend = Backend::kReference}); }

STREW_ON_FAST_BACKENDS(SameBytes);

TEST_P(SameBytes, RandomScenesMatchTheReferenceAndVerify) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  std::set<std::string_view> reasons;
  std::size_t relaxed = 0;
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", on_gpu ? 40 : 150); ++seed) {
    const std::string yaml = random_scene(seed, on_gpu || seed % 5 != 0 ? 250 : 4000);
    SCOPED_TRACE(yaml);
    const Scene scene = Scene::parse(yaml);
    const Result expected = by_reference(scene);
    ASSERT_TRUE(verifies(scene, expected));
    ASSERT_TRUE(same_bytes(expected, solve(scene, {.backend = GetParam()})));
    // Full rounds to the end, on tiles that are nearly all seam.
    ASSERT_TRUE(same_bytes(expected, solve_tuned(scene.model(), {.backend = GetParam()},
                                                 {.smallest_round = 0, .tile_buckets = 2 + seed % 7})));
    for (const Refusal& refusal : expected.refusals) reasons.insert(refusal.reason);
    for (const LayerSummary& layer : expected.summary.layers) relaxed += layer.relaxed;
  }
  EXPECT_EQ(reasons.size(), 7U) << "the scenes should meet every rule";
  EXPECT_GT(relaxed, 100U);
}

TEST_P(SameBytes, RandomGroundAndArrangementsMatchTheReferenceAndVerify) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  std::set<std::string_view> reasons;
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", on_gpu ? 36 : 150); ++seed) {
    const auto [yaml, scene] = random_ground(seed, on_gpu ? 60 : 120);
    SCOPED_TRACE(yaml);
    const Result expected = solve_tuned(scene, {.backend = Backend::kReference}, {});
    EXPECT_TRUE(verifies(scene, expected)) << "seed " << seed;
    const Tuning tuning = seed / 6 % 2 == 0 ? Tuning() : Tuning{.smallest_round = 0, .tile_buckets = 5};
    EXPECT_TRUE(same_bytes(expected, solve_tuned(scene, {.backend = GetParam()}, tuning))) << "seed " << seed;
    for (const Refusal& refusal : expected.refusals) reasons.insert(refusal.reason);
  }
  EXPECT_GE(reasons.size(), on_gpu ? 11U : 14U) << "the scenes should meet nearly every rule";
}

TEST_P(SameBytes, RandomFieldsAndSpeciesMatchTheReferenceAndVerify) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  std::size_t rows = 0;
  const std::uint32_t scenes = from_environment("STREW_TEST_SCENES", on_gpu ? 16 : 80);
  for (std::uint32_t seed = 0; seed < scenes; ++seed) {
    // One in ten is large enough for cell classes.
    const auto [yaml, scene, extent] = random_fields(seed, !on_gpu && seed % 10 == 0 ? 150 : 30);
    const Result expected = solve_tuned(scene, {.backend = Backend::kReference}, {});
    EXPECT_TRUE(verifies(scene, expected)) << "seed " << seed << "\n" << yaml;
    const Tuning tuning = seed % 3 != 1 ? Tuning() : Tuning{.smallest_round = 0, .tile_buckets = 5};
    EXPECT_TRUE(same_bytes(expected, solve_tuned(scene, {.backend = GetParam()}, tuning))) << "seed " << seed << "\n"
                                                                                           << yaml;
    rows += expected.rows.size();
  }
  EXPECT_GT(rows, 40 * scenes);
}

TEST_P(SameBytes, RandomBodiesMatchTheReferenceAndVerify) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  std::size_t rows = 0;
  const std::uint32_t scenes = from_environment("STREW_TEST_SCENES", on_gpu ? 12 : 60);
  for (std::uint32_t seed = 0; seed < scenes; ++seed) {
    const std::string yaml = random_bodies(seed, !on_gpu && seed % 5 == 0 ? 400 : 40);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, yaml));
    const Scene scene = with_meshes(yaml);
    const Result expected = by_reference(scene);
    EXPECT_TRUE(verifies(scene, expected));
    const Tuning tuning = seed % 3 != 1 ? Tuning() : Tuning{.smallest_round = 0, .tile_buckets = 5};
    EXPECT_TRUE(same_bytes(expected, solve_tuned(scene.model(), {.backend = GetParam()}, tuning)));
    rows += expected.rows.size();
  }
  EXPECT_GT(rows, 30 * scenes);
}

TEST_P(SameBytes, RandomCrowdsMatchTheReferenceAndVerify) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  std::set<std::string_view> reasons;
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", on_gpu ? 8 : 30); ++seed) {
    const auto [yaml, scene] = random_crowds(seed, !on_gpu && seed % 4 == 0 ? 200 : 24);
    SCOPED_TRACE(yaml);
    const Result expected = by_reference(scene);
    EXPECT_TRUE(verifies(scene, expected));
    const Tuning tuning = seed % 3 != 1 ? Tuning() : Tuning{.smallest_round = 0, .tile_buckets = 5};
    EXPECT_TRUE(same_bytes(expected, solve_tuned(scene.model(), {.backend = GetParam()}, tuning)));
    for (const Refusal& refusal : expected.refusals) reasons.insert(refusal.reason);
  }
  EXPECT_TRUE(reasons.contains("unreachable"));
}

TEST_P(SameBytes, ObjectsAreSunkFarEnoughWhereASolidCutsThroughUnevenGround) {
  const auto [yaml, scene] = random_ground(347, 120);
  ASSERT_NE(yaml.find("embed"), std::string::npos);
  const Result result = solve_tuned(scene, {.backend = GetParam()}, {});
  EXPECT_TRUE(verifies(scene, result));
  EXPECT_TRUE(same_bytes(solve_tuned(scene, {.backend = Backend::kReference}, {}), result));
}

TEST_P(SameBytes, BenchmarkScenesMatchTheReference) {
  const std::uint32_t objects = from_environment("STREW_TEST_OBJECTS", GetParam() == Backend::kCuda ? 6000 : 40000);
  for (const bench::Work work : {bench::Work::kFill, bench::Work::kCount, bench::Work::kBoxes, bench::Work::kMixed}) {
    const Scene scene = Scene::parse(bench::Workload{work, objects}.yaml());
    const Result result = solve(scene, {.backend = GetParam()});
    EXPECT_GT(result.rows.size(), 0.98 * objects);
    EXPECT_TRUE(same_bytes(by_reference(scene), result));
  }
}

TEST_P(SameBytes, AwkwardScenesMatchTheReferenceAndVerify) {
  for (const char* layer : {
           // Two specks of zone half the world apart.
           "zone: [{rect: [-2e8, 0, -199999990, 10]}, {circle: [2e8, 2e8, 5]}], count: 150, spacing: 1, attempts: 30",
           // A long thin diagonal.
           "zone: {line: [[0, 0], [9000, 7000]], width: 0.01}, count: 1500, spacing: 2, attempts: 30",
           "zone: {line: [[0, 0], [190, 170]], width: 3}, fill: true, spacing: 1.5, attempts: 4",
           // Sizes that differ a hundredfold.
           "zone: {rect: [0, 0, 150, 150]}, assets: {small: 500, huge: 1}, count: 3000, attempts: 20",
           // Far more than fit, all in one cell.
           "zone: {rect: [0, 0, 1, 1]}, count: 1500, spacing: 5, attempts: 3",
           "zone: {rect: [0, 0, 9, 9]}, density: 20, spacing: 2, attempts: 3, relax: 0.3",
           // So many to a bucket that they spill.
           "zone: {rect: [0, 0, 60, 60]}, assets: needle, count: 2500, yaw: [0, 2], attempts: 10",
           // All legal ground in a corner of a vast zone.
           "zone: {rect: [0, 0, 300, 300]}, within: {well: 12}, count: 600, spacing: 0.5, attempts: 200",
           // Room that appears only as the rules relax, for every slot at once.
           "zone: {circle: [20, 20, 0.5]}, keep_away: {well: 0.6}, count: 300, attempts: 400, relax: 0.3",
           // Points and footprints in one row, whose bounds have no area.
           "grid: {origin: [0, 0], step: 0.3, shape: [60, 1]}, assets: [small, needle, dot]",
           // Nowhere to go, and nothing to do.
           "zone: {line: [[0, 0], [5, 5]]}, count: 70, spacing: 1, attempts: 5",
           "zone: {line: [[0, 0], [5, 5]]}, fill: true, spacing: 1",
           "zone: {rect: [0, 0, 5, 5]}, count: 0",
           "zone: {rect: [0, 0, 5, 5]}, density: 0",
       }) {
    SCOPED_TRACE(layer);
    const Scene scene = Scene::parse(fmt::format(R"(
assets: {{dot: {{}}, small: {{radius: 0.2}}, huge: {{radius: 20}}, needle: {{size: [6, 0.02]}}}}
obstacles: {{well: {{points: [[20, 20]]}}}}
layers: [{{name: it, {}}}])",
                                                 layer));
    const Result result = solve(scene, {.backend = GetParam()});
    EXPECT_TRUE(same_bytes(by_reference(scene), result));
    EXPECT_TRUE(verifies(scene, result));
  }
}

TEST(SameBytesOnCpu, RandomGroundMatchesTheReferenceWhereLayersAreLargeEnoughForCellClasses) {
  for (std::uint32_t seed = 500; seed < 500 + from_environment("STREW_TEST_SCENES", 150) / 8; ++seed) {
    const auto [yaml, scene] = random_ground(seed, 4500);
    EXPECT_TRUE(same_bytes(solve_tuned(scene, {.backend = Backend::kReference}, {}),
                           solve_tuned(scene, {.backend = Backend::kCpu}, {.tile_buckets = seed % 4 == 0 ? 6U : 120U})))
        << yaml;
  }
}

TEST(SameBytesOnCpu, OverfullLayersOfEveryFormMatchTheReference) {
  for (const char* keys : {"assets: box", "spacing: 1, relax: 0.2", "assets: disc, spacing: 1.4",
                           "assets: [disc, dot], spacing: 1.05", "assets: [half, aside], scale: [0.7, 1.3]",
                           "assets: [box, many], spacing: {distance: 0.3, mode: footprint}, relax: 0.3",
                           "assets: half, collision: disabled, spacing: {distance: 0.2, mode: footprint}"}) {
    const Scene scene = Scene::parse(fmt::format(R"(
assets: {{dot: {{}}, disc: {{radius: 0.5}}, box: {{size: [2, 0.8]}}, half: {{semicircle: 0.9}},
         aside: {{polygon: [[0.3, 0], [1.8, -0.4], [1.2, 0.9]]}},
         many: {{polygon: [[0, -0.6], [0.5, -0.4], [0.7, 0], [0.4, 0.5], [0, 0.6], [-0.5, 0.3], [-0.6, -0.2]]}}}}
layers: [{{name: it, zone: {{circle: [385000, 6671000, 5]}}, contain: pivot, count: 700, attempts: 600, {}}}])",
                                                 keys));
    const Result result = solve(scene, {.backend = Backend::kCpu});
    EXPECT_GT(result.refusals.size(), 250U) << keys;
    EXPECT_TRUE(same_bytes(by_reference(scene), result)) << keys;
  }
}

TEST(SameBytesOnCpu, FillsOfDiscsMatchTheReferenceHoweverNarrowTheirTilesHalos) {
  for (const char* keys :
       {"zone: {rect: [-100, -70, 110, 60]}, spacing: 1",
        "zone: {circle: [385000, 6671000, 0.021]}, spacing: 0.0002, attempts: 5",
        "zone: {line: [[-150, -90], [150, 100]], width: 30}, assets: disc, scale: [1, 1.04], exclude: well",
        "zone: {circle: [0, 0, 12]}, assets: [disc, box], spacing: 1.3, attempts: 300"}) {
    const Scene scene = Scene::parse(fmt::format(R"(
assets: {{disc: {{radius: 0.5}}, box: {{size: [1, 0.6]}}}}
zones: {{well: {{circle: [0, 0, 9]}}}}
layers: [{{name: it, fill: true, {}}}])",
                                                 keys));
    const Result expected = by_reference(scene);
    EXPECT_GT(expected.rows.size(), 150U) << keys;
    for (const double halo : {0.01, 1.0})
      EXPECT_TRUE(same_bytes(expected, solve_tuned(scene.model(), {.backend = Backend::kCpu}, {.first_halo = halo})))
          << keys;
  }
}

TEST(SameBytesOnCpu, RoundsOfSeveralWavesAndManyConflictsMatchTheReference) {
  for (const char* keys : {"zone: {rect: [0, 0, 1600, 1600]}, count: 300000, spacing: 1, attempts: 2",
                           "zone: {rect: [0, 0, 700, 700]}, assets: {small: 20, huge: 1}, count: 30000, attempts: 3",
                           "zone: {rect: [0, 0, 120, 120]}, assets: small, count: 20000, face: [5, 5], attempts: 3"}) {
    const Scene scene = Scene::parse(
        fmt::format("assets: {{small: {{size: [0.5, 0.3]}}, huge: {{radius: 5}}}}\nlayers: [{{name: it, {}}}]", keys));
    EXPECT_TRUE(same_bytes(by_reference(scene), solve(scene, {.backend = Backend::kCpu}))) << keys;
  }
}

TEST(SameBytesOnCpu, LayersThatKeepToFixedThingsMeetAllOfALargeEarlierOneThatIsNear) {
  const Scene scene = Scene::parse(R"(
obstacles: {water: {line: [[-9, 20], [150, 170], [330, 90]], width: 2}, well: {points: [[60, 250], [299, 299]]}}
assets: {tree: {radius: 0.4}, log: {size: [5, 0.5]}, reed: {radius: 0.2}}
zones: {all: {rect: [0, 0, 300, 300]}}
layers:
  - {name: trees, zone: all, assets: {tree: 200, log: 1}, density: 0.25, attempts: 3}
  - {name: reeds, zone: all, assets: reed, density: 0.5, attempts: 3, context: {radius: 6, require: [near_water]}}
  - {name: logs, zone: all, assets: log, count: 300, attempts: 100, within: {well: 25}})");
  const Result result = solve(scene, {.backend = Backend::kCpu});
  EXPECT_GT(result.summary.layers[0].placed, 20000U);
  EXPECT_GT(result.summary.layers[1].placed, 1000U);
  EXPECT_GT(result.summary.layers[2].placed, 10U);
  EXPECT_TRUE(same_bytes(by_reference(scene), result));
  EXPECT_TRUE(verifies(scene, result));
}

TEST(SameBytesOnCpu, WhateverTheThreadsAndInstructionSet) {
  std::vector<Scene> scenes{Scene::parse(bench::Workload{bench::Work::kFill, 12000}.yaml()),
                            Scene::parse(bench::Workload{bench::Work::kMixed, 12000}.yaml())};
  for (std::uint32_t seed = 1000; seed < 1008; ++seed) scenes.push_back(Scene::parse(random_scene(seed, 600)));
  std::set<std::string> instruction_sets;
  for (const Scene& scene : scenes) {
    const Result expected = by_reference(scene);
    EXPECT_TRUE(same_bytes(expected, solve(scene, {.backend = Backend::kCpu, .threads = 1})));
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const Result result = solve(scene, {.backend = Backend::kCpu});
      EXPECT_TRUE(same_bytes(expected, result)) << result.summary.device;
      instruction_sets.insert(result.summary.device);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_EQ(instruction_sets.size(), hwy::SupportedAndGeneratedTargets().size());
}

STREW_ON_ALL_BACKENDS(Golden);

// A change here changes what users' seeds give: raise kLayout with it.
TEST_P(Golden, LayoutsAreThoseOfThisLayoutVersion) {
  const std::vector<std::pair<std::string, std::string>> pinned{
      {bench::Workload{bench::Work::kFill, 2000}.yaml(), "a012f92f3014ed41a592a894500d9041"},
      {bench::Workload{bench::Work::kCount, 2000}.yaml(), "e1144a2530b26c2929484745927c4e32"},
      {bench::Workload{bench::Work::kBoxes, 2000}.yaml(), "3f15e6520ba94c82c26abb774edaeffe"},
      {bench::Workload{bench::Work::kMixed, 2000}.yaml(), "5adc45b888e066180e5dc682b454db1b"},
      {random_scene(3, 300), "eb3a4343cf473de17f424d624ad24856"},
      {random_scene(8, 300), "0ebe232e41003bd2eff11bf514290b09"},
      {random_scene(21, 300), "e0dbd4a729586028fb825c8393f25c2f"},
      {random_scene(34, 300), "129eb2f099187936a0ed6cebdfe2ae17"},
  };
  for (const auto& [yaml, digest] : pinned) EXPECT_EQ(place(yaml).summary.digest, digest) << yaml;
}

TEST_P(Golden, SoAreThoseOnGroundAndInGroups) {
  const std::vector<std::pair<std::uint32_t, std::string>> pinned{
      {1, "065e9d3b50875cd4c6400ca645f9fa99"},  {3, "0a03c64651b3af0019c3b9504edf41ff"},
      {4, "5dde7fe06ba9e85391dbd1b3d035a3d5"},  {8, "654ce968e1f1c743ce7a808b072c1229"},
      {9, "b87b057ce66bec1e0d7ff35b5c5c161d"},  {10, "4131a3636ff417f823d706db27808e07"},
      {11, "07d343e45c20b94af7f2e316288b6b51"}, {15, "31b1ca367ee0e761ffb20798dd5af4bd"},
      {17, "76a9a0b93a66199c75049e7410e41243"}, {20, "a7d18b5ca832750170d50d59435af3c5"},
  };
  for (const auto& [seed, digest] : pinned) {
    const auto [yaml, scene] = random_ground(seed, 100);
    EXPECT_EQ(place(scene).summary.digest, digest) << seed << ": " << yaml;
  }
}

TEST_P(Golden, SoAreThoseOfBodies) {
  const std::vector<std::pair<std::uint32_t, std::string>> pinned{
      {1, "5e907310aead3cb210b2be5c10d8c1e9"}, {2, "885934074e914cc696b0ba969bd78eec"},
      {3, "7758b5c520d76d2ba67fa3722e8e1451"}, {4, "a1f873af4f172602f05d541858a1fb3a"},
      {7, "2a475ae3eea3d3cab02396d4ab5563de"}, {9, "d8cda23fb037c0365faeae6414c3148d"},
  };
  for (const auto& [seed, digest] : pinned) {
    const std::string yaml = random_bodies(seed, 24);
    EXPECT_EQ(place(with_meshes(yaml).model()).summary.digest, digest) << seed << ": " << yaml;
  }
}

TEST_P(Golden, SoAreThoseOfCrowds) {
  const std::vector<std::pair<std::uint32_t, std::string>> pinned{
      {100, "4f25210e77aa02336be9d4f049b70ec7"},
      {101, "6475ae1d29b73d22422ba42a35c6e783"},
      {102, "39a164de1fd0ba4e428a931481e61cd8"},
      {103, "846489ada06b1265519d312bc2b0eed6"},
  };
  for (const auto& [seed, digest] : pinned) {
    const auto [yaml, scene] = random_crowds(seed, 24);
    EXPECT_EQ(place(scene.model()).summary.digest, digest) << seed << ": " << yaml;
  }
}

TEST_P(Golden, SoAreThoseUnderFields) {
  const std::vector<std::pair<std::uint32_t, std::string>> pinned{
      {1, "cae919a8eb6d0c315868c80a469c4637"}, {2, "cc0c627dcd61a87d15b36d96aaaea97a"},
      {3, "72767dce55058e9aac562310518568ce"}, {4, "3ebe6415e2fd0be1349c517773490141"},
      {5, "d62f35610c155fad6ac2aba5804b144b"}, {6, "2954b264a01cd15e8c6abcafbc58e444"},
  };
  for (const auto& [seed, digest] : pinned) {
    const auto [yaml, scene, extent] = random_fields(seed, 24);
    EXPECT_EQ(place(scene).summary.digest, digest) << seed << ": " << yaml;
  }
}

}  // namespace
}  // namespace strew::test
