// Windows, tiles and halos.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "host/run/job.hpp"
#include "host/world/halo_proof.hpp"
#include "tests/dice.hpp"
#include "tests/random_bodies.hpp"
#include "tests/random_fields.hpp"
#include "tests/random_ground.hpp"
#include "tests/random_world.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::HasSubstr;

/// Solves the window that is all the world but cut at these lines, piece by piece, and puts the pieces in order.
Result joined_windows(const model::Scene& scene, Backend backend, std::vector<double> xs, std::vector<double> ys,
                      const Tuning& tuning = {}) {
  for (std::vector<double>* cuts : {&xs, &ys}) {
    cuts->insert(cuts->end(), {-1e12, 1e12});
    std::ranges::sort(*cuts);
  }
  Result all;
  for (std::size_t i = (xs.size() - 1) * (ys.size() - 1); i-- > 0;) {
    const std::size_t column = i % (xs.size() - 1);
    const std::size_t row = i / (xs.size() - 1);
    const Window window{xs[column], ys[row], xs[column + 1], ys[row + 1]};
    const Result part = solve_tuned(scene, {.backend = backend, .window = window}, tuning);
    EXPECT_TRUE(std::ranges::all_of(part.rows, [&](const Row& one) { return window.holds(one.x, one.y); }));
    all.rows.insert(all.rows.end(), part.rows.begin(), part.rows.end());
    all.refusals.insert(all.refusals.end(), part.refusals.begin(), part.refusals.end());
  }
  const auto key = [](const auto& item) { return std::pair(+item.layer, +item.id); };
  std::ranges::sort(all.rows, {}, key);
  std::ranges::sort(all.refusals, {}, key);
  return all;
}

Result without_digest(Result result) {
  result.summary.digest.clear();
  return result;
}

Result whole(const model::Scene& scene) { return solve_tuned(scene, {.backend = Backend::kReference}, {}); }

void expect_same_layers(const Summary& a, const Summary& b) {
  const auto fields = [](const LayerSummary& layer) {
    return std::tie(layer.requested, layer.placed, layer.relaxed, layer.advice);
  };
  EXPECT_TRUE(std::ranges::equal(a.layers, b.layers, {}, fields, fields));
}

STREW_ON_ALL_BACKENDS(Worlds);

TEST_P(Worlds, Case9WindowsInAnyOrderAreTheWhole) {
  const Scene scene = Scene::parse("layers: [{name: it, zone: {rect: [0, 0, 64, 64]}, fill: true, spacing: 3}]");
  const Result joined = joined_windows(scene.model(), GetParam(), {16, 32, 48}, {16, 32, 48});
  EXPECT_GT(joined.rows.size(), 280U);
  EXPECT_GT(closest_pair_by_brute_force(joined.rows), 3);
  EXPECT_TRUE(same_bytes(without_digest(whole(scene.model())), joined));
}

TEST_P(Worlds, RandomWorldsAreTheSameInAnyWindowsAndTiles) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  const std::uint32_t scenes = from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCpu ? 24 : 4);
  std::size_t refusals = 0;
  for (std::uint32_t seed = 0; seed < scenes; ++seed) {
    // The first world is overfull, and at the full size its small tiles take 800 times as long as the whole.
    const auto [yaml, extent] = random_world(seed, on_gpu || seed == 0 ? 50 : 110);
    SCOPED_TRACE(yaml);
    const Scene scene = Scene::parse(yaml);
    const Result expected = whole(scene.model());
    ASSERT_TRUE(verifies(scene, expected));
    refusals += expected.refusals.size();
    Dice dice(seed);
    const Tuning tuning{.max_part_slots = dice.pick({2500.0, 6000.0}), .first_halo = dice.pick({0.05, 0.4, 1.0})};
    const Result tiled = solve_tuned(scene.model(), {.backend = GetParam()}, tuning);
    EXPECT_TRUE(same_bytes(expected, tiled)) << "seed " << seed;
    expect_same_layers(expected.summary, tiled.summary);
    const std::vector<double> xs{dice.between(extent.xmin, extent.xmax)};
    const std::vector<double> ys{dice.between(extent.ymin, extent.ymax)};
    EXPECT_TRUE(same_bytes(without_digest(expected),
                           joined_windows(scene.model(), GetParam(), xs, ys, {.first_halo = tuning.first_halo})))
        << "seed " << seed;
  }
  EXPECT_GT(refusals, 100U);
}

TEST_P(Worlds, FindingEarlierLayersOnDemandChangesNoByte) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  const std::uint32_t scenes = from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCpu ? 16 : 4);
  std::size_t on_demand = 0;
  for (std::uint32_t seed = 100; seed < 100 + scenes; ++seed) {
    const auto [yaml, extent] = random_world(seed, on_gpu ? 40 : 60);
    const Scene scene = Scene::parse(yaml);
    const Result expected = whole(scene.model());
    const std::vector<double> xs{Dice(seed).between(extent.xmin, extent.xmax)};
    for (const Way way : {Way::kTraced, Way::kOnDemand}) {
      const Result tiled = solve_tuned(scene.model(), {.backend = GetParam()}, {.max_part_slots = 4000, .way = way});
      EXPECT_TRUE(same_bytes(expected, tiled)) << yaml;
      expect_same_layers(expected.summary, tiled.summary);
      EXPECT_TRUE(same_bytes(without_digest(expected), joined_windows(scene.model(), GetParam(), xs, {}, {.way = way})))
          << yaml;
      for (const LayerRun& run : tiled.summary.layer_runs) on_demand += run.engine == "on_demand" ? 1 : 0;
    }
  }
  EXPECT_EQ(on_demand > 0, GetParam() != Backend::kReference);
}

TEST_P(Worlds, FieldsAndSpeciesAreTheSameInAnyWindowsAndTiles) {
  const bool on_gpu = GetParam() == Backend::kCuda;
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCpu ? 12 : 3);
       ++seed) {
    const auto [yaml, scene, extent] = random_fields(200 + seed, on_gpu ? 30 : 70);
    const Result expected = whole(scene);
    Dice dice(seed);
    const Tuning tuning{.max_part_slots = 2500,
                        .first_halo = dice.pick({0.1, 1.0}),
                        .way = dice.pick({Way::kBoxes, Way::kTraced, Way::kOnDemand})};
    EXPECT_TRUE(same_bytes(expected, solve_tuned(scene, {.backend = GetParam()}, tuning))) << "seed " << seed << "\n"
                                                                                           << yaml;
    const std::vector<double> xs{dice.between(extent.xmin, extent.xmax)};
    EXPECT_TRUE(same_bytes(without_digest(expected), joined_windows(scene, GetParam(), xs, {}, tuning)))
        << "seed " << seed << "\n"
        << yaml;
  }
}

TEST_P(Worlds, EveryKindOfGroundAndSlotFallsInExactlyOneWindow) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCuda ? 6 : 36);
       ++seed) {
    const auto [yaml, scene] = random_ground(seed, 80);
    const Result expected = without_digest(whole(scene));
    // A cut through a pivot shows which side its edge belongs to.
    const Row middle = expected.rows.empty() ? Row() : expected.rows[expected.rows.size() / 2];
    EXPECT_TRUE(same_bytes(expected, joined_windows(scene, GetParam(), {middle.x}, {middle.y}, {.first_halo = 0.2})))
        << yaml;
  }
}

TEST_P(Worlds, EveryBodyFallsInExactlyOneWindow) {
  for (std::uint32_t seed = 0; seed < from_environment("STREW_TEST_SCENES", GetParam() == Backend::kCuda ? 1 : 6);
       ++seed) {
    const std::string yaml = random_bodies(900 + seed, 60);
    const Scene scene = with_meshes(yaml);
    EXPECT_TRUE(same_bytes(without_digest(whole(scene.model())),
                           joined_windows(scene.model(), GetParam(), {5}, {}, {.first_halo = 0.2})))
        << yaml;
  }
}

constexpr const char* kCrowdedWorld =
    "layers: [{name: it, zone: {rect: [0, 0, 45, 45]}, fill: true, spacing: 1, attempts: 8}]";

TEST_P(Worlds, AHaloThatIsTooSmallIsWidenedUntilItIsProved) {
  const Scene scene = Scene::parse(kCrowdedWorld);
  const Window window{10, 10, 35, 35};
  Result expected = without_digest(whole(scene.model()));
  std::erase_if(expected.rows, [&](const Row& row) { return !window.holds(row.x, row.y); });
  int solves = 0;
  const Options options{.backend = GetParam(),
                        .on_progress = [&](const Progress& at) { solves += at.attempt == 0 ? 1 : 0; },
                        .window = window};
  EXPECT_TRUE(same_bytes(expected, without_digest(solve_tuned(scene.model(), options, {.first_halo = 0.05}))));
  EXPECT_GT(solves, 2);
}

TEST(HaloProof, NeverHoldsWhereAPartDiffersFromTheWholeAndMostlyDoesElsewhere) {
  int wrong = 0;
  int proved = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    const Scene scene =
        Scene::parse(fmt::format("layers: [{{name: it, zone: {{rect: [0, 0, 60, 60]}}, spacing: 1, {}}}]",
                                 seed % 2 == 0 ? "fill: true" : "density: 0.75, attempts: 8, relax: 0.1"));
    const compile::ScenePlan plan(scene.model(), true);
    Placer placer(Backend::kCpu, 0, {});
    const Box core{rules::to_ticks({20, 20}), rules::to_ticks({40, 40})};
    const auto pivots_in_core = [&](const Solved& solved) {
      std::vector<std::pair<std::int64_t, std::int64_t>> pivots;
      for (const Placement& one : solved.outcome.placements.span()) {
        if (holds(core, one.at)) pivots.emplace_back(one.at.x, one.at.y);
      }
      return pivots;
    };
    const auto solve_in = [&](const Box& homes) {
      return placer.solve(scene.model(), 0, compile::plan_layer(plan, 0, seed, compile::EarlierLayers(plan), homes),
                          {});
    };
    const Solved part = solve_in(grown(core, ticks_over(seed / 2 % 15)));
    const std::int64_t spread = part.plan.rules.slots.cell / 2 + 1;
    const bool holds = world::halo_holds(part.plan.rules, part.outcome,
                                         {grown(core, spread), part.plan.rules.static_constraints.part, spread});
    const bool right = pivots_in_core(part) == pivots_in_core(solve_in(rules::everywhere()));
    EXPECT_TRUE(right || !holds) << "seed " << seed;
    wrong += right ? 0 : 1;
    proved += holds ? 1 : 0;
  }
  EXPECT_GT(wrong, 5);
  EXPECT_GT(proved, 10);
}

TEST(Tiles, KeepTheOrderOfIdsWhereChildrensIdsWrap) {
  // With 2,000 children to a parent, ids keep 14 bits of a block's row and column: they wrap at 8,192 blocks of 256.
  const Scene scene = Scene::parse(R"(
layers:
  - {name: a, zone: {rect: [2097149, 2097149, 2097155, 2097155]}, density: 1}
  - {name: b, around: {layer: a, radius: 0.3}, count: 2000})");
  const Result expected = whole(scene.model());
  EXPECT_GT(+rows_of_layer(expected, 1).front().y, rows_of_layer(expected, 1).back().y + 0.6);
  EXPECT_TRUE(same_bytes(expected, solve_tuned(scene.model(), {}, {.max_part_slots = 20000})));
}

TEST(Memory, ACapCutsLocalLayersAndChangesNoByte) {
  const Scene scene = Scene::parse(R"(
assets: {tree: {radius: 0.8}}
layers:
  - {name: trees, zone: {rect: [0, 0, 2500, 2500]}, assets: tree, density: 0.02, spacing: 3}
  - {name: ferns, around: {layer: trees, radius: 2}, count: 1, spacing: 1, attempts: 4})");
  int parts = 0;
  const Options capped{.on_progress = [&](const Progress& at) { parts += at.attempt == 0 ? 1 : 0; }, .memory = 8 << 20};
  EXPECT_TRUE(same_bytes(solve(scene), solve(scene, capped)));
  EXPECT_GT(parts, 10);
}

TEST(Memory, AGlobalLayerThatCannotFitSaysSoBeforeAnythingIsPlaced) {
  const Scene scene = Scene::parse(R"(layers:
  - {name: grass, zone: {rect: [0, 0, 9, 9]}, density: 1}
  - {name: crowd, zone: {rect: [0, 0, 9000, 9000]}, count: 5000000, spacing: 1})");
  try {
    solve(scene, {.on_progress = [](const Progress&) { ADD_FAILURE() << "it started"; }, .memory = 64 << 20});
    ADD_FAILURE() << "it fitted";
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), HasSubstr(":3: layer 'crowd' needs about"));
    EXPECT_THAT(error.what(), HasSubstr("64 MB"));
  }
}

TEST(Windows, OfAVastWorldCostByTheWindow) {
  const Scene scene = Scene::parse(R"(layers:
  - {name: a, zone: {rect: [0, 0, 4e7, 4e7]}, fill: true, spacing: 1}
  - {name: b, around: {layer: a, radius: 0.4}, count: 1})");
  const Result result = solve(scene, {.window = Window{3e7, 2e7, 3e7 + 30, 2e7 + 30}});
  EXPECT_NEAR(static_cast<double>(result.rows.size()), 2 * 900 * 0.635, 60);
  EXPECT_THROW(solve(scene), InputError);
  EXPECT_THROW(solve(scene, {.window = Window{1, 1, 1, 2}}), InputError);
}

TEST(Windows, NeedADenseLayerOnlyUnderASparseOnesOwnCell) {
  const Scene scene = Scene::parse(R"(
assets: {tree: {radius: 0.8}, hut: {size: [10, 8]}}
layers:
  - {name: trees, zone: {rect: [0, 0, 1e5, 1e5]}, assets: tree, density: 0.01, spacing: 3}
  - {name: huts, zone: {rect: [0, 0, 1e5, 1e5]}, assets: hut, density: 1e-6})");
  EXPECT_GT(solve(scene, {.window = Window{5000, 5000, 5100, 5100}, .memory = 32 << 20}).rows.size(), 70U);
}

/// Under a cap that the boxes about the window would break many times over.
Result small_window(const std::string& layers, const Window& window) {
  return solve(Scene::parse("assets: {tree: {radius: 0.8}, hut: {size: [8, 6]}}\n"
                            "zones: {land: {rect: [0, 0, 1e5, 1e5]}}\nlayers:\n" +
                            layers),
               {.backend = Backend::kCpu, .window = window, .memory = 32 << 20});
}

constexpr const char* kTrees = "- {name: trees, zone: land, assets: tree, density: 0.02, spacing: 3}\n";

TEST(Windows, NeedADenseLayerOnlyNearTheDrawsOfAWidelySpacedOne) {
  const Result result =
      small_window(std::string(kTrees) + "- {name: huts, zone: land, assets: hut, density: 2e-6, spacing: 300}",
                   {20000, 30000, 24000, 33000});
  EXPECT_GT(result.summary.layers[1].placed, 0U);
}

TEST(Windows, NeedADenseLayerOnlyNearTheZonesOfAGlobalOne) {
  const Result result = small_window(
      std::string(kTrees) +
          "- {name: camps, zone: [{circle: [99, 99, 90]}, {circle: [9e4, 9e4, 90]}], assets: hut, count: 10}",
      {0, 0, 200, 200});
  EXPECT_GT(result.summary.layers[1].placed, 0U);
}

TEST(Windows, DoNotAddUpTheHalosOfManyLayers) {
  std::string layers;
  for (int i = 0; i < 50; ++i)
    layers += fmt::format("- {{name: l{}, zone: land, assets: tree, density: 0.0006, spacing: 3}}\n", i);
  EXPECT_NEAR(static_cast<double>(small_window(layers, {5000, 5000, 5200, 5200}).rows.size()), 0.03 * 200 * 200, 200);
}

TEST(Bookmarks, AJobGoesOnFromAnyOfThemUnderAnotherCap) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    const Scene scene = Scene::parse(random_world(seed, 60).yaml);
    const Result expected = solve(scene);
    Job first(scene.model(), {}, {.max_part_slots = 2500});
    std::string rows;
    std::string refusals;
    int rests = 0;
    while (first.advance([&](const RowBlock& block) {
      rows += block.row_bytes;
      refusals += block.refusal_lines;
    })) {
      if (!first.at_rest() || rests++ % 7 != 0) continue;
      Job second(scene.model(), {}, {.max_part_slots = 9000});
      second.stats().row_bytes.add(rows);
      second.stats().refusal_lines.add(refusals);
      second.resume(first.bookmark());
      const Summary summary = collect(second).summary;
      EXPECT_EQ(summary.digest, expected.summary.digest);
      expect_same_layers(summary, expected.summary);
    }
    EXPECT_GT(rests, 0);
  }
}

}  // namespace
}  // namespace strew::test
