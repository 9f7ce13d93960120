// Small scenes for faults that users of other placement tools report.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "host/report/rows.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::Each;
using testing::Field;
using testing::HasSubstr;

STREW_ON_ALL_BACKENDS(Cases);

TEST_P(Cases, SpacingHoldsAcrossTheZonesOfALayer) {
  const Result result = place(R"(layers:
- {name: a, zone: [{rect: [0, 0, 1, 20]}, {rect: [1, 0, 2, 20]}], per_zone: true, count: 5, spacing: 2})",
                              1);
  EXPECT_EQ(result.summary.layers[0].requested, 10U);
  ASSERT_GE(result.rows.size(), 8U);
  for (const Row& row : result.rows) EXPECT_EQ(row.x > 1, row.id >= 5);
  EXPECT_GT(closest_pair_by_brute_force(result.rows), 2);
}

TEST_P(Cases, AnImpossibleRequestEndsWithAReasonForEachRefusal) {
  const std::string scene = "layers: [{name: a, zone: &square {rect: [0, 0, 1, 1]}, count: 100, spacing: 0.8";
  const Result crowded = place(scene + "}]");
  EXPECT_THAT(crowded.rows.size(), testing::AllOf(testing::Ge(1U), testing::Le(4U)));
  EXPECT_EQ(crowded.rows.size() + crowded.refusals.size(), 100U);
  EXPECT_THAT(crowded.refusals, Each(Field(&Refusal::reason, "spacing")));
  EXPECT_THAT(crowded.summary.layers[0].advice, HasSubstr("zone too small"));

  const Result excluded = place(scene + ", exclude: *square}]");
  EXPECT_EQ(excluded.refusals.size(), 100U);
  EXPECT_THAT(excluded.refusals, Each(Field(&Refusal::reason, "excluded")));
  EXPECT_THAT(excluded.summary.layers[0].advice, HasSubstr("exclusions leave nothing"));
}

TEST_P(Cases, ACubeThatDoesNotFitIsRefusedForCollision) {
  const Result result = place(R"(
assets: {cube: {size: [1, 1], height: 1}}
layers: [{name: a, zone: {rect: [0, 0, 1.5, 1.5]}, assets: cube, count: 2, yaw: 0}])");
  ASSERT_EQ(result.rows.size(), 1U);
  ASSERT_EQ(result.refusals.size(), 1U);
  EXPECT_EQ(result.refusals[0].reason, "collision");
  EXPECT_NE(result.refusals[0].id, +result.rows[0].id);
}

TEST_P(Cases, RetriesKeepTheMix) {
  const std::string assets = "assets: {a: {radius: 3}, b: {radius: 0.5}, c: {radius: 0.5}}\n";
  const Result trees =
      place(assets + "layers: [{name: t, zone: {rect: [0, 0, 100, 100]}, assets: [a, b], count: 200}]");
  EXPECT_EQ(trees.rows.size(), 200U);
  EXPECT_EQ(std::ranges::count_if(trees.rows, [](const Row& row) { return row.asset == 0; }), 100);

  const Result thirds =
      place(assets + "layers: [{name: t, zone: {rect: [0, 0, 100, 100]}, assets: [a, b, c], count: 10}]");
  EXPECT_EQ(thirds.rows.size(), 10U);
  EXPECT_THAT(thirds.summary.layers[0].assets, Each(Field(&AssetCount::placed, testing::AnyOf(3U, 4U))));
}

TEST_P(Cases, NothingLandsInANotchOrAHoleWhateverTheWinding) {
  const auto with_zone = [](const char* outer, const char* hole) {
    return place(
        fmt::format("assets: {{disc: {{radius: 0.2}}}}\n"
                    "layers: [{{name: a, zone: {{polygon: {}, holes: [{}]}}, assets: disc, count: 100}}]",
                    outer, hole));
  };
  const Result result =
      with_zone("[[0, 0], [10, 0], [10, 5], [5, 5], [5, 10], [0, 10]]", "[[1, 1], [3, 1], [3, 3], [1, 3]]");
  ASSERT_EQ(result.rows.size(), 100U);
  for (const Row& row : result.rows) {
    const auto from_square = [&](double low, double high) {
      return std::hypot(std::max({low - row.x, row.x - high, 0.0}), std::max({low - row.y, row.y - high, 0.0}));
    };
    EXPECT_GT(std::min({+row.x, +row.y, 10 - row.x, 10 - row.y, from_square(5, 10), from_square(1, 3)}), 0.2);
  }
  EXPECT_TRUE(same_bytes(
      result, with_zone("[[0, 10], [5, 10], [5, 5], [10, 5], [10, 0], [0, 0]]", "[[1, 3], [3, 3], [3, 1], [1, 1]]")));
}

TEST_P(Cases, TurnedBoxesCollideByTheirOwnSidesNotTheirBounds) {
  const auto second_box = [](double first_yaw, double x, double y, double yaw) {
    return place(fmt::format(R"(
assets: {{box: {{size: [4, 1]}}}}
layers:
- {{name: first, zone: {{circle: [0, 0, 0.001]}}, contain: pivot, assets: box, count: 1, yaw: {}}}
- {{name: second, zone: {{circle: [{}, {}, 0.001]}}, contain: pivot, assets: box, count: 1, yaw: {}}})",
                             first_yaw, x, y, yaw));
  };
  const double sideways = 1.2 * std::sqrt(0.5);
  EXPECT_EQ(second_box(45, -sideways, sideways, 45).rows.size(), 2U);
  EXPECT_THAT(second_box(0, 0, 2, 90).refusals, testing::ElementsAre(Field(&Refusal::reason, "collision")));
}

TEST_P(Cases, AddingAHouseMovesNothingFarFromIt) {
  for (const std::string request : {"density: 0.08", "fill: true"}) {
    const std::string layers = "layers: [{name: a, zone: {rect: [0, 0, 200, 200]}, spacing: 2, " + request + "}]\n";
    const Result before = place(layers);
    const Result after = place(layers + "obstacles: {house: {rect: [16, 16, 24, 24]}}");
    const auto far_rows = [](std::vector<Row> rows) {
      std::erase_if(rows, [](const Row& row) { return std::hypot(row.x - 20, row.y - 20) < 30; });
      return std::string(bytes_of(rows));
    };
    ASSERT_GT(before.rows.size(), 3000U);
    EXPECT_NE(before.summary.digest, after.summary.digest);
    EXPECT_TRUE(far_rows(before.rows) == far_rows(after.rows)) << request;
  }
}

TEST_P(Cases, ASecondRunKeepsClearOfTheFirstRunsFolder) {
  const ScratchFolder folder;
  const Scene first = Scene::parse(R"(
obstacles: {rack: {rect: [4, 4, 8, 5]}}
assets: {worker: {radius: 0.5}}
layers: [{name: workers, zone: {rect: [0, 0, 10, 10]}, assets: worker, count: 20}])");
  run(first, folder.path() / "first", {.backend = GetParam()}, {.preview = false});
  const Scene second = Scene::parse(R"(
obstacles: {rack: {rect: [4, 4, 8, 5]}, earlier: {file: first}}
assets: {cone: {radius: 0.5}}
layers: [{name: cones, zone: {rect: [0, 0, 11.5, 11.5]}, assets: cone, count: 30}])",
                                    folder.path());
  std::vector<Row> rows = solve(first).rows;
  std::ranges::copy(solve(second, {.backend = GetParam()}).rows, std::back_inserter(rows));
  EXPECT_EQ(rows.size(), 50U);
  EXPECT_GT(closest_pair_by_brute_force(rows), 1);
}

// Assets are dealt before any back end starts, so one back end shows it for all.
TEST(CasesOnCpu, FewObjectsFromManyAssetsFavourNone) {
  std::string names = "a0";
  for (int i = 1; i < 300; ++i) names += fmt::format(", a{}", i);
  const Scene scene = Scene::parse(fmt::format(
      "assets: {{{0}}}\nlayers: [{{name: a, zone: {{rect: [0, 0, 9, 9]}}, count: 10, assets: [{0}]}}]", names));
  std::map<int, int> counts;
  for (std::uint64_t seed = 0; seed < 10000; ++seed) {
    for (const Row& row : solve(scene, {.seed = seed, .backend = Backend::kReference}).rows) ++counts[+row.asset];
  }
  ASSERT_EQ(counts.size(), 300U);
  for (const auto& [asset, count] : counts)
    EXPECT_NEAR(count, 333.3, 4.5 * 18) << "asset " << asset;  // 18 is one sigma.
}

}  // namespace
}  // namespace strew::test
