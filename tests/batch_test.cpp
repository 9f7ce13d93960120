#include "host/run/batch.hpp"

#include <thread>

#include "tests/random_bodies.hpp"
#include "tests/random_crowds.hpp"
#include "tests/random_fields.hpp"
#include "tests/random_ground.hpp"
#include "tests/random_scene.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

constexpr const char* kTable = R"(
surfaces: {table: {plane: 0.75, zone: {rect: [-0.5, -0.3, 0.5, 0.3]}}}
assets: {plate: {radius: 0.12, height: 0.02}, mug: {radius: 0.04, height: 0.1}, tin: {size: [0.14, 0.06], height: 0.1}}
layers:
  - {name: plates, assets: plate, count: [2, 4], attempts: 12, required: true}
  - {name: things, assets: [mug, tin], count: 14, attempts: 9, spacing: {distance: 0.01, mode: footprint}}
  - {name: crumbs, on_top_of: plates, count: 2})";

BatchResult batch_of(const model::Scene& scene, const Seeds& seeds, const Options& options, const Tuning& tuning = {}) {
  Batch batch(scene, seeds, options, tuning);
  return collect(batch);
}

/// Each scene is what a run with its seed gives, or is dropped and listed if that misses a required layer.
void expect_single_runs(const model::Scene& scene, const Seeds& seeds, const BatchResult& batch,
                        const std::optional<Window>& window = {}) {
  ASSERT_EQ(batch.row_starts.size(), seeds.size() + 1);
  std::uint64_t placed = 0;
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const std::uint64_t seed = seeds[i];
    Result expected = solve_tuned(scene, {.seed = seed, .backend = Backend::kReference, .window = window}, {});
    const bool misses = std::ranges::any_of(
        expected.summary.layers, [](const LayerSummary& layer) { return layer.required && layer.refused > 0; });
    EXPECT_EQ(std::ranges::count(batch.summary.dropped, seed, &DroppedScene::scene), misses ? 1 : 0);
    if (misses) expected = {};
    expected.summary.digest.clear();
    const auto slice = [&](const auto& items, const std::vector<std::uint64_t>& starts) {
      const auto own = std::span(items).subspan(starts[i], starts[i + 1] - starts[i]);
      return std::vector(own.begin(), own.end());
    };
    EXPECT_TRUE(
        same_bytes(expected, {slice(batch.rows, batch.row_starts), slice(batch.refusals, batch.refusal_starts), {}}))
        << "seed " << seed;
    placed += expected.rows.size();
  }
  for (const LayerSummary& layer : batch.summary.layers) placed -= layer.placed;
  EXPECT_EQ(placed, 0U);
}

STREW_ON_ALL_BACKENDS(Batches);

TEST_P(Batches, Case18ASceneIsTheSameAloneAndInABatch) {
  const Scene scene = Scene::parse(kTable);
  const BatchResult batch = solve_batch(scene, {0, 100}, {.backend = GetParam()});
  expect_single_runs(scene.model(), {0, 100}, batch);
  ASSERT_GT(batch.summary.dropped.size(), 3U);
  EXPECT_LT(batch.summary.dropped.size(), 70U);
  EXPECT_EQ(batch.summary.dropped[0].layer, "plates");
  EXPECT_GT(batch.refusals.size(), 10U);
  EXPECT_NE(batch.summary.layers[1].advice, "");
}

TEST_P(Batches, RandomScenesAreTheirSingleRuns) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCuda ? 6 : 24);
       ++seed) {
    const Seeds seeds{~std::uint64_t{0} - 3 - seed, ~std::uint64_t{0} - seed};
    const auto [yaml, ground] = random_ground(seed, 20);
    SCOPED_TRACE(yaml);
    expect_single_runs(ground, seeds, batch_of(ground, seeds, {.backend = GetParam()}));
    const Scene flat = Scene::parse(random_scene(seed, 15));
    expect_single_runs(flat.model(), seeds, batch_of(flat.model(), seeds, {.backend = GetParam()}));
  }
}

TEST_P(Batches, ScenesUnderFieldsAreTheirSingleRuns) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCpu ? 20 : 6);
       ++seed) {
    const auto [yaml, scene, extent] = random_fields(400 + seed, 14);
    SCOPED_TRACE(yaml);
    expect_single_runs(scene, {7, 9}, batch_of(scene, {7, 9}, {.backend = GetParam()}));
  }
}

TEST_P(Batches, ScenesOfBodiesAreTheirSingleRuns) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCpu ? 10 : 4);
       ++seed) {
    const std::string yaml = random_bodies(300 + seed, 16);
    SCOPED_TRACE(yaml);
    const Scene scene = with_meshes(yaml);
    expect_single_runs(scene.model(), {7, 9}, batch_of(scene.model(), {7, 9}, {.backend = GetParam()}));
  }
}

TEST_P(Batches, ScenesOfCrowdsAreTheirSingleRuns) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCuda ? 1 : 4);
       ++seed) {
    const auto [yaml, scene] = random_crowds(300 + seed, 16);
    SCOPED_TRACE(yaml);
    expect_single_runs(scene.model(), {7, 9}, batch_of(scene.model(), {7, 9}, {.backend = GetParam()}));
  }
}

TEST_P(Batches, AGradedCrowdThatWalksToFixedPointsIsPlacedByBlocks) {
  const Scene scene = Scene::parse(R"(
surfaces: {hall: {plane: 0, zone: {rect: [0, 0, 3, 2]}}, porch: {plane: 0, zone: {rect: [3, 0, 5, 2]}}}
obstacles: {wall: {line: [[4, 0], [4, 2]]}}
assets: {person: {radius: 0.2, height: 1.8}}
layers:
  - {name: exits, at: [[0, 1]], collision: disabled}
  - {name: it, assets: person, count: 35, arrange: packed, reach: {to: exits},
     mask: {distance: wall, ramp: {0: 0.3, 3: 1}}}
  - {name: pets, around: {layer: it, radius: 1, in_sight: true}, total: 9})");
  const BatchResult batch = batch_of(scene.model(), {0, 2}, {.backend = GetParam()});
  expect_single_runs(scene.model(), {0, 2}, batch);
  const auto displaced_in = [&](std::uint64_t seed) {
    return solve(scene, {.seed = seed}).summary.layers[1].displaced;
  };
  EXPECT_GT(displaced_in(0), 0U);
  EXPECT_EQ(batch.summary.layers[1].displaced, displaced_in(0) + displaced_in(1));
  EXPECT_EQ(batch.summary.layer_runs[1].engine == "cuda_scenes", GetParam() == Backend::kCuda);
}

TEST_P(Batches, RetriesRescueTheSeedsThatFailAndChangeNoOther) {
  const BatchResult once = solve_batch(Scene::parse(kTable), {0, 40}, {.backend = GetParam()});
  const Scene scene = Scene::parse(std::string("retries: 30") + kTable);
  const BatchResult again = solve_batch(scene, {0, 40}, {.backend = GetParam()});
  expect_single_runs(scene.model(), {0, 40}, again);
  ASSERT_FALSE(once.summary.dropped.empty());
  EXPECT_TRUE(again.summary.dropped.empty());
  for (std::size_t i = 0; i < 40; ++i) {
    if (once.row_starts[i] == once.row_starts[i + 1]) continue;
    EXPECT_EQ(+once.rows[once.row_starts[i]].x, +again.rows[again.row_starts[i]].x) << "seed " << i;
  }
}

TEST_P(Batches, ListedSeedsKeepTheirOrder) {
  const Scene scene = Scene::parse(kTable);
  Seeds seeds{.listed = {~std::uint64_t{0}, 0}};
  for (std::uint64_t i = 1; i < 30; ++i) seeds.listed.push_back(i * 7919 % 101);
  BatchResult batch = solve_batch(scene, seeds, {.backend = GetParam()});
  expect_single_runs(scene.model(), seeds, batch);
  ASSERT_FALSE(batch.summary.dropped.empty());
  EXPECT_EQ(batch_of(scene.model(), seeds, {}, {.max_part_slots = 1}).summary.digest, batch.summary.digest);
  EXPECT_TRUE(verify_result(scene, batch).ok());
  batch.summary.seeds = Seeds{.listed = {seeds.listed.rbegin(), seeds.listed.rend()}};
  EXPECT_FALSE(verify_result(scene, batch).ok());
}

TEST(BatchesOnCpu, RefuseASeedTwiceAndAListBesideARange) {
  const Scene scene = Scene::parse(kTable);
  EXPECT_THROW(solve_batch(scene, {.listed = {4, 9, 4}}), InputError);
  EXPECT_THROW(solve_batch(scene, {.first = 0, .end = 2, .listed = {4}}), InputError);
  EXPECT_THROW(solve_batch(scene, {.listed = {}}), InputError);
}

// The second layer's attempts and reasons take the scene engine several launches.
TEST_P(Batches, OverfullScenesKeepTheirReasonsOnOneEngine) {
  const Scene scene = Scene::parse(R"(
assets: {tin: {size: [0.5, 0.3]}}
layers:
  - {name: many, zone: {rect: [0, 0, 5, 4]}, assets: tin, count: 97, attempts: 20, relax: 0.3, spacing: 0.5}
  - {name: late, zone: {rect: [0, 0, 2, 2]}, assets: tin, count: 3, attempts: 30000, keep_away: {many: 1.5}})");
  const BatchResult batch = solve_batch(scene, {0, 2}, {.backend = GetParam()});
  expect_single_runs(scene.model(), {0, 2}, batch);
  EXPECT_EQ(batch.summary.layers[1].refused, 6U);
  EXPECT_GT(batch.summary.layers[0].refused, 10U);
  for (const LayerRun& layer : batch.summary.layer_runs)
    EXPECT_EQ(layer.engine == "cuda_scenes", GetParam() == Backend::kCuda);
}

TEST(BatchesOnCpu, RepayTheGpuOnlyIfTheyAreLongForTheThreads) {
  const Scene scene = Scene::parse(kTable);
  const compile::ScenePlan plan(scene.model(), true);
  const std::vector<compile::Capacity> capacities = compile::capacities_of(plan, kMaxSlotsOfABlock);
  EXPECT_FALSE(scenes_repay_the_gpu(plan, capacities, 1000, 2));
  EXPECT_TRUE(scenes_repay_the_gpu(plan, capacities, 100'000, 2));
  EXPECT_FALSE(scenes_repay_the_gpu(plan, capacities, 100'000, 16));
  EXPECT_FALSE(scenes_repay_the_gpu(plan, capacities, 1e9, 256));  // Handing the rows over is then all the time.
}

TEST(BatchesOnCpu, AreTheSameInGroupsAndOneByOne) {
  const Scene scene = Scene::parse(kTable);
  const BatchResult grouped = solve_batch(scene, {5, 700});
  const BatchResult alone = batch_of(scene.model(), {5, 700}, {}, {.max_part_slots = 1});
  EXPECT_EQ(grouped.summary.digest, alone.summary.digest);
  EXPECT_EQ(grouped.row_starts, alone.row_starts);
  EXPECT_EQ(grouped.summary.layers[1].advice, alone.summary.layers[1].advice);
  const Window half{-1, -1, 0, 1};
  expect_single_runs(scene.model(), {0, 20}, solve_batch(scene, {0, 20}, {.window = half}), half);
  EXPECT_THROW(solve_batch(scene, {3, 3}), InputError);
}

// Each scene of a fill runs parallel loops of its own, within the batch's. Those that a failure elsewhere cut short
// would wait for ever for their own results.
constexpr const char* kFills = "layers: [{name: it, zone: {rect: [0, 0, 100, 100]}, fill: true, spacing: 1}]";

TEST(BatchesOnCpu, OfFillsEndWhenTheyAreStoppedInMidRun) {
  const Scene scene = Scene::parse(kFills);
  for (int run = 0; run < 12; ++run) {
    const std::stop_source source;
    std::jthread stopper;
    const auto stop_soon = [&](const Progress&) {
      if (stopper.joinable()) return;
      stopper = std::jthread([&] {
        std::this_thread::sleep_for(std::chrono::microseconds(700 * run));
        source.request_stop();
      });
    };
    EXPECT_THROW(solve_batch(scene, {0, 20000}, {.on_progress = stop_soon, .stop = source.get_token()}), Cancelled);
  }
}

TEST(BatchesOnCpu, OfFillsEndWithTheCauseWhenAWriteFailsInMidRun) {
  const Scene scene = Scene::parse(kFills);
  for (int run = 0; run < 12; ++run) {
    Batch batch(scene.model(), {0, 20000}, {}, {});
    int blocks = 0;
    const auto sink = [&](const RowBlock&) {
      if (blocks++ == run % 3) throw std::range_error("the disk is full");
    };
    EXPECT_THROW(while (batch.advance(sink)){}, std::range_error);
  }
}

}  // namespace
}  // namespace strew::test
