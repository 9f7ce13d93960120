// What layouts look like. The back ends give the same bytes, so one of them shows it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <set>

#include "tests/support.hpp"

namespace strew::test {
namespace {

using std::numbers::pi;
using testing::Each;
using testing::Field;
using testing::HasSubstr;

template <typename Test>
double count_where(const Result& result, Test test) {
  return static_cast<double>(std::ranges::count_if(result.rows, test));
}

TEST(Fill, DiscsExtrapolateToThePublishedSaturationCover) {
  const Result result =
      place_on_cpu("layers: [{name: a, zone: {rect: [0, 0, 212, 212]}, fill: true, spacing: 1, attempts: 1024}]");
  const auto cover_after = [&](std::uint32_t attempts) {
    return pi / 4 / (200 * 200) * count_where(result, [&](const Row& row) {
             return row.attempt < attempts && std::max(std::abs(row.x - 106), std::abs(row.y - 106)) < 100;
           });
  };
  // Feder's law: what is still missing falls as 1 / sqrt(attempts). The limit is Zhang and Torquato's (2013).
  EXPECT_NEAR(2 * cover_after(1024) - cover_after(256), 0.547, 0.005);
  EXPECT_GT(cover_after(16), 0.485);
}

TEST(Fill, TheCellsLeaveNoPeakInTheSpectrum) {
  const Result result = place_on_cpu("layers: [{name: a, zone: {rect: [0, 0, 150, 150]}, fill: true, spacing: 1}]");
  for (const auto& [across, up] : {std::pair{1.0, 0.0}, {0.0, 1.0}, {1.0, 1.0}, {0.5, 0.0}, {0.5, 0.5}, {2.0, 0.0}}) {
    std::complex<double> sum;
    for (const Row& row : result.rows)
      sum += std::polar(1.0, 2 * pi * std::numbers::sqrt2 * (across * row.x + up * row.y));
    // About 1 for a pattern with no order at this wavelength, and 14,000 for a lattice.
    EXPECT_LT(std::norm(sum) / static_cast<double>(result.rows.size()), 12) << across << ", " << up;
  }
}

TEST(Count, IsEvenByAreaAndOverlapsAreNoDenser) {
  const Result result = place_on_cpu(R"(layers:
- {name: a, count: 40000, zone: [{rect: [0, 0, 20, 10]}, {rect: [10, 0, 30, 10]}, {polygon: [[40, 0], [60, 0], [47, 10]]}]})");
  for (const double west : {0, 10, 20}) {
    EXPECT_NEAR(count_where(result, [&](const Row& row) { return row.x >= west && row.x < west + 10; }), 10000, 400);
  }
  EXPECT_NEAR(count_where(result, [](const Row& row) { return row.x > 40 && row.y > 5; }), 2500, 200);
}

TEST(Count, AThinZoneWastesNoAttempts) {
  const Result result =
      place_on_cpu("layers: [{name: a, count: 500, attempts: 1, zone: {line: [[0, 0], [5000, 3000]], width: 0.01}}]");
  EXPECT_GE(result.rows.size(), 499U);
}

TEST(Count, ARangeTakesEachOfItsValuesBySeed) {
  std::set<std::size_t> counts;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    counts.insert(place_on_cpu("layers: [{name: a, zone: {rect: [0, 0, 9, 9]}, count: [3, 6]}]", seed).rows.size());
  }
  EXPECT_THAT(counts, testing::ElementsAre(3, 4, 5, 6));
}

TEST(Density, CountsLegalGroundOnlyAndPilesNothingUpBesideTheRest) {
  const Result result = place_on_cpu(R"(
obstacles: {lake: {rect: [33.3, -5, 70, 2005]}}
layers: [{name: a, zone: {rect: [0, 0, 100, 2000]}, density: 0.1, spacing: 1}])");
  EXPECT_NEAR(static_cast<double>(result.rows.size()), 0.1 * 63.3 * 2000, 200);
  EXPECT_NEAR(count_where(result, [](const Row& row) { return row.x > 30.3 && row.x < 33.3; }), 600, 80);
}

TEST(Zone, ACircleIsExactAndAFootprintMayStraddleAdjoiningParts) {
  const Result tight = place_on_cpu(R"(
assets: {disc: {radius: 0.98}, bar: {size: [3, 0.2]}}
layers:
- {name: a, zone: {circle: [50, 50, 1]}, assets: disc, count: 1, attempts: 100000}
- {name: b, zone: [{rect: [0, 0, 2, 1]}, {rect: [2, 0, 4, 1]}], assets: bar, count: 1, yaw: 0})");
  ASSERT_EQ(tight.rows.size(), 2U);
  EXPECT_LT(std::hypot(tight.rows[0].x - 50, tight.rows[0].y - 50), 0.02);
  EXPECT_NEAR(tight.rows[1].x, 2, 0.5);
}

TEST(Relax, GivesOnlySpacingOnlyAfterTheStrictAttemptsAndRecordsIt) {
  const std::string layer = "layers: [{name: a, zone: {rect: [0, 0, 20, 20]}, count: 200, spacing: 2, attempts: 50";
  const Result strict = place_on_cpu(layer + "}]");
  const Result relaxed = place_on_cpu(layer + ", relax: 0.3}]");
  EXPECT_GT(relaxed.rows.size(), strict.rows.size() + 30);
  EXPECT_EQ(count_where(relaxed, [](const Row& row) { return row.relaxed == 0; }),
            static_cast<double>(strict.rows.size()));
  for (const Row& row : relaxed.rows) {
    EXPECT_NEAR(row.relaxed, 0.3 * std::max(row.attempt - 49.0, 0.0) / 50, 1e-6);
    EXPECT_LE(static_cast<double>(row.relaxed), 0.3);
    for (const Row& other : relaxed.rows) {
      if (other.id == row.id) continue;
      ASSERT_GT(distance_between(row, other), 2 * (1 - static_cast<double>(std::max(+row.relaxed, +other.relaxed))));
    }
  }
  EXPECT_THAT(relaxed.refusals, Each(Field(&Refusal::attempts, 100U)));
}

TEST(Streams, ALayerIsKeyedByItsNameAndTheSeedNotByItsPlace) {
  const std::string own = "- {name: own, zone: {rect: [0, 0, 30, 30]}, count: 50, spacing: 1}\n";
  const Result alone = place_on_cpu("layers:\n" + own);
  const Result second =
      place_on_cpu("layers:\n- {name: other, zone: {rect: [0, 0, 30, 30]}, count: 50, spacing: 1}\n" + own);
  ASSERT_EQ(second.rows.size(), 100U);
  for (std::size_t i = 0; i < 50; ++i) {
    EXPECT_EQ(distance_between(alone.rows[i], second.rows[50 + i]), 0);
    EXPECT_GT(distance_between(alone.rows[i], second.rows[i]), 0);
  }
  EXPECT_NE(alone.summary.digest, place_on_cpu("layers:\n" + own, std::uint64_t{1} << 40).summary.digest);
}

TEST(Refusals, NameTheFurthestRuleThatAnAttemptReached) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"zone", "zone: {rect: [0, 0, 0.5, 9]}"},
      {"excluded", "zone: all, exclude: all"},
      {"obstacle", "zone: {rect: [18, 0, 30, 9]}, exclude: {rect: [18, 0, 21, 9]}"},
      {"within", "zone: all, exclude: {rect: [0, 0, 3, 9]}, within: {rock: 1}"},
      {"keep_away", "zone: all, within: {rock: 15}, keep_away: {rock: 25}"},
      {"collision", "zone: {rect: [41, 1, 44, 4]}"},
  };
  for (const auto& [reason, keys] : cases) {
    const Result result = place_on_cpu(fmt::format(R"(
obstacles: {{rock: {{rect: [20, 0, 30, 9]}}}}
zones: {{all: {{rect: [0, 0, 9, 9]}}}}
assets: {{disc: {{radius: 0.5}}, slab: {{size: [8, 8]}}}}
layers:
- {{name: slab, zone: {{circle: [42.5, 2.5, 0.1]}}, contain: pivot, assets: slab, count: 1}}
- {{name: it, assets: disc, count: 5, spacing: 2, {}}})",
                                                   keys));
    EXPECT_EQ(result.refusals.size(), 5U) << keys;
    EXPECT_THAT(result.refusals, Each(Field(&Refusal::reason, reason))) << keys;
  }
}

TEST(Advice, TellsSaturationFromAZoneThatIsTooSmall) {
  const auto advice_for = [](int count) {
    const Result result = place_on_cpu(fmt::format(
        "assets: {{a: {{radius: 0.2}}}}\nlayers: [{{name: pen, zone: {{rect: [0, 0, 10, 10]}}, assets: a, count: {}}}]",
        count));
    return result.summary.layers[0].advice;
  };
  EXPECT_EQ(advice_for(100), "");
  EXPECT_THAT(advice_for(500), HasSubstr("saturated with room left"));
  EXPECT_THAT(advice_for(900), HasSubstr("zone too small"));
}

TEST(Advice, NamesWhatTookTheRoom) {
  for (const auto& [layers, advice] : std::initializer_list<std::pair<std::string, const char*>>{
           {"{name: a, zone: {rect: [0, 0, 100, 0.1]}, count: 90, spacing: 1}", "saturated with room left"},
           {"{name: a, zone: all, assets: disc, fill: true}, {name: b, zone: all, assets: disc, count: 200}",
            "ease earlier layers"},
           {"{name: a, zone: all, assets: {grit: 1000, slab: 4}, count: 1004}", "only 'slab' was refused"},
           {"{name: a, zone: [all, {rect: [40, 0, 42, 2]}], per_zone: true, assets: disc, count: 20}",
            "one of the listed zones"},
           {"{name: a, zone: {rect: [3, 3, 3.1, 3.1]}, fill: true, spacing: 50}", "use a `count`"},
       }) {
    const Result result = place_on_cpu(
        "assets: {disc: {radius: 0.5}, grit: {radius: 0.05}, slab: {radius: 4}}\n"
        "zones: {all: {rect: [0, 0, 30, 30]}}\nlayers: [" +
        layers + "]");
    EXPECT_THAT(result.summary.layers.back().advice, HasSubstr(advice));
  }
}

TEST(Layers, EachOfManyKeepsClearOfAllBeforeIt) {
  std::string yaml = "assets: {disc: {radius: 0.5}}\nlayers:\n";
  for (int i = 0; i < 40; ++i)
    yaml +=
        fmt::format("- {{name: l{}, zone: {{rect: [0, 0, 50, 50]}}, assets: disc, count: {}}}\n", i, 1 + i * 7 % 40);
  const Result result = place_on_cpu(yaml);
  EXPECT_EQ(result.rows.size(), 820U);
  EXPECT_GT(closest_pair_by_brute_force(result.rows), 1);
}

TEST(Rows, StandOnTheGroundWithAScaleAndYawInRange) {
  const Result result = place_on_cpu(R"(
assets: {a: {radius: 0.1, z: [-0.3, 0.7]}}
layers: [{name: a, zone: {rect: [0, 0, 99, 99]}, assets: a, count: 2000, scale: [0.9, 1.1], yaw: [-30, 60]}])");
  std::vector<double> yaws;
  for (const Row& row : result.rows) {
    const auto scale = static_cast<double>(row.scale);
    EXPECT_DOUBLE_EQ(row.z, 0.3 * scale);
    EXPECT_TRUE(scale >= 0.9 && scale <= 1.1);
    yaws.push_back(
        std::remainder(std::atan2(static_cast<double>(row.qz), static_cast<double>(row.qw)) * 360 / pi, 360));
  }
  ASSERT_EQ(yaws.size(), 2000U);
  EXPECT_NEAR(std::ranges::min(yaws), -29.75, 0.25);
  EXPECT_NEAR(std::ranges::max(yaws), 59.75, 0.25);
}

}  // namespace
}  // namespace strew::test
