// What crowds promise, measured on the rows alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "tests/ground_files.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

using testing::HasSubstr;

STREW_ON_ALL_BACKENDS(Crowds);

constexpr const char* kPeople =
    "assets: {person: {radius: 0.2, height: 1.8}, chair: {size: [1.1, 0.7], height: 1.3}}\n";

template <typename Test>
std::ptrdiff_t count_in_layer(const Result& result, int layer, Test test) {
  return std::ranges::count_if(rows_of_layer(result, layer), test);
}

std::map<std::uint64_t, int> party_sizes(const Result& result, int layer) {
  std::map<std::uint64_t, int> sizes;
  for (const Row& row : rows_of_layer(result, layer)) ++sizes[+row.parent];
  return sizes;
}

TEST_P(Crowds, ADoorLetsThroughOnlyWhatIsNarrowerAtAnyAngleOfItsWall) {
  for (const auto& [door, way] :
       {std::pair(0.6, model::Point{1, 0}), {0.42, {0.6, 0.8}}, {0.38, {0.8, -0.6}}, {0.73, {0.28, 0.96}}}) {
    const auto at = [&, way = way](double along) { return fmt::format("[{}, {}]", way.x * along, way.y * along); };
    const Result result = place(kPeople + fmt::format(R"(
surfaces: {{floor: {{plane: 0, zone: {{circle: [0, 0, 6]}}}}}}
obstacles: {{wall: {{shapes: [{{line: [{}, {}]}}, {{line: [{}, {}]}}]}}}}
layers: [{{name: it, assets: [person, chair], count: 50, reach: {{to: {{circle: [{}, {}, 0.5]}}}}}}])",
                                                      at(-7), at(0.3), at(0.3 + door), at(7), -4 * way.y, 4 * way.x));
    for (const int asset : {0, 1}) {
      const auto behind = count_in_layer(result, 0, [&, way = way](const Row& row) {
        return row.asset == asset && way.x * row.y - way.y * row.x < 0;
      });
      EXPECT_EQ(behind > 0, door > (asset == 0 ? 0.4 : 0.7)) << door << " for asset " << asset;
    }
  }
}

TEST_P(Crowds, AStairIsClimbedOnlyByStepsThatAreHighEnough) {
  for (const double step : {0.0, 0.15, 0.18}) {
    MeshBuilder mesh;
    mesh.floor({{0, 0}, {10, 6}}, 0).box({{4.5, 0}, {10, 6}}, 2.45, 2.55);
    for (int i = 1; i <= 15; ++i) mesh.box({{0.3 * i - 0.3, 2}, {0.3 * i, 4}}, 0.17 * i - 0.04, 0.17 * i);
    SceneBuilder builder = SceneBuilder::parse(kPeople + fmt::format(R"(
surfaces: {{hall: {{mesh: <mesh 1>}}, porch: {{plane: 0, zone: {{rect: [-2, 0, 0, 6]}}}}}}
level_gap: 1
layers: [{{name: it, assets: person, count: 40, hints: {{level: all}}, reach: {{to: {{rect: [9, 0, 10, 1]}}, step: {}}}}}])",
                                                                     step),
                                               "stair.yaml");
    mesh.add_to(builder);
    const Result result = place(builder.build().model());
    EXPECT_TRUE(result.refusals.empty());
    EXPECT_EQ(count_in_layer(result, 0, [](const Row& row) { return row.z > 0.1; }) > 0, step > 0.17) << step;
  }
}

TEST_P(Crowds, FixedSceneryBlocksTheWayAndTheRefusalSaysSo) {
  const Result result = place(R"(
surfaces: {floor: {plane: 0, zone: {rect: [0, 0, 10, 2]}}}
assets: {person: {radius: 0.2, height: 1.8}, desk: {size: [1, 1.7], height: 0.8}}
layers:
  - {name: desks, at: [[5, 1]], assets: desk}
  - {name: it, at: [[2, 1], [8, 1]], assets: person, reach: {to: {points: [[0, 1]]}}})");
  ASSERT_EQ(result.refusals.size(), 1U);
  EXPECT_EQ(result.refusals[0].reason, "unreachable");
  EXPECT_EQ(+result.rows.back().x, 2);
}

TEST(Reach, ATargetAtTheFootOfAStageIsNotOnTheStage) {
  const Result result = place_on_cpu(std::string(kPeople) + R"(
surfaces: {floor: {plane: 0, zone: {rect: [0, 0, 6, 4]}}, stage: {plane: 1.2, zone: {rect: [6, 0, 10, 4]}}}
layers: [{name: it, assets: person, at: [[2, 2], [8, 2]], reach: {to: {rect: [5, 0, 6, 1]}}}])");
  ASSERT_EQ(result.rows.size(), 1U);
  EXPECT_EQ(+result.rows[0].z, 0);
}

TEST(Reach, ATargetOnNoFloorIsAnError) {
  const auto error_for = [](const char* target) {
    return error_in(fmt::format(R"(
surfaces: {{floor: {{plane: 0, zone: {{rect: [0, 0, 10, 10]}}}}}}
layers: [{{name: exits, at: [[11, 5]]}}, {{name: it, count: 3, reach: {{to: {}}}}}])",
                                target));
  };
  EXPECT_THAT(error_for("{rect: [10.5, 0, 12, 2]}"), HasSubstr("lies on no floor"));
  EXPECT_THAT(error_for("exits"), HasSubstr("every point of layer 'exits' was refused"));
  EXPECT_EQ(error_for("{line: [[10, 4], [10, 6]]}"), "");
}

TEST_P(Crowds, FootprintsStraddleFloorsThatMeetWithinACentimetreAndNoOthers) {
  for (const auto& [crack, lip, meets] : {std::tuple(0.0, 0.0, true),
                                          {0.009, 0.009, true},
                                          {0.0, -0.01, true},
                                          {0.012, 0.0, false},
                                          {0.0, 0.012, false}}) {
    const Result result = place(kPeople + fmt::format(R"(
surfaces: {{west: {{plane: 0, zone: {{rect: [-5, 0, 0, 4]}}}}, east: {{plane: {}, zone: {{rect: [{}, 0, 5, 4]}}}}}}
layers: [{{name: it, assets: person, at: [[-0.1, 1], [0.004, 2], [0.1, 3], [0, 3.75]], margin: 0.1}}])",
                                                      lip, crack));
    EXPECT_EQ(result.rows.size(), meets ? 3U : 0U) << crack << " wide, " << lip << " high";
  }
}

TEST_P(Crowds, AGapUnderABodyIsMeasuredToTheFloorBeyondTheSeam) {
  const Result result = place(R"(
surfaces:
  deck: {plane: 1, zone: {rect: [-5, 0, 0, 4]}}
  ramp: {plane: [[0, 0, 1], [5, 0, 0], [0, 4, 1]], zone: {rect: [0, 0, 5, 4]}}
assets: {box: {size: [2, 1], height: 1}}
layers: [{name: it, assets: box, at: [[-0.6, 1], [-0.4, 3]], max_gap: 0.1, embed: true}])");
  ASSERT_EQ(result.rows.size(), 1U);
  EXPECT_NEAR(result.rows[0].z, 1 - 0.4 * 0.2, 1e-6);
}

TEST_P(Crowds, FiveOfMixedSizesFitASquareMetre) {
  const double side = GetParam() == Backend::kCpu ? 20 : 3;
  const double count = GetParam() == Backend::kCpu ? 2000 : 39;
  const Result result =
      place(kPeople + fmt::format("layers: [{{name: it, zone: {{rect: [0, 0, {0}, {0}]}}, assets: person, "
                                  "scale: [0.9, 1.25], count: {1}, arrange: packed}}]",
                                  side, count));
  EXPECT_EQ(result.rows.size(), count);
}

TEST_P(Crowds, APackedCrowdFollowsItsMaskAndSaysHowManyCouldNot) {
  const auto pit_of = [](int count) {
    return place(kPeople + fmt::format(R"(
zones: {{stage: {{line: [[0, 0], [0, 6]]}}}}
layers: [{{name: it, zone: {{rect: [0, 0, 24, 6]}}, assets: person, count: {}, arrange: packed, contain: pivot,
          mask: {{distance: stage, ramp: {{0: 1, 24: 0.2}}}}}}])",
                                       count));
  };
  const Result roomy = pit_of(400);
  EXPECT_TRUE(roomy.summary.warnings.empty());
  for (int band = 0; band < 3; ++band) {
    const double expected = 400 * (1 - 0.8 * (band + 0.5) / 3) / 1.8;
    const auto found = count_in_layer(roomy, 0, [&](const Row& row) { return static_cast<int>(row.x / 8) == band; });
    EXPECT_NEAR(static_cast<double>(found), expected, 0.1 * expected) << band;
  }
  if (GetParam() != Backend::kCpu) return;
  const Result full = pit_of(850);
  EXPECT_EQ(full.rows.size(), 850U);
  EXPECT_THAT(full.summary.warnings, testing::ElementsAre(HasSubstr("found no room where the mask put them")));
}

TEST_P(Crowds, AChildWithNoRoomGoesToAnotherParent) {
  // The first two hosts stand in pens that have room for two friends at most.
  const Result result = place(std::string(kPeople) + R"(
zones: {pens: [{rect: [-0.8, -0.25, 0.8, 0.25]}, {rect: [4.2, -0.25, 5.8, 0.25]}, {rect: [8, -3, 40, 3]}]}
layers:
  - {name: hosts, zone: pens, assets: person, at: [[0, 0], [5, 0], [10, 0], [15, 0], [20, 0], [25, 0]]}
  - {name: friends, around: {layer: hosts, radius: 1}, assets: person, count: [1, 5], total: 23})");
  EXPECT_TRUE(result.refusals.empty());
  EXPECT_EQ(rows_of_layer(result, 1).size(), 23U);
  const std::map<std::uint64_t, int> sizes = party_sizes(result, 1);
  EXPECT_EQ(sizes.size(), 6U);
  for (const auto& [host, size] : sizes) EXPECT_LE(size, host < 2 ? 2 : 5);
}

TEST(Parties, ATotalThatTheParentsCannotShareIsRefusedOrAnError) {
  const auto scene_with = [](int total) {
    return fmt::format(
        "layers: [{{name: hosts, at: [[0, 0], [9, 0]]}}, "
        "{{name: friends, around: {{layer: hosts, radius: 1}}, count: [2, 3], total: {}}}]",
        total);
  };
  EXPECT_THAT(error_in(scene_with(3)), HasSubstr("its 2 parents need at least 2 each"));
  const Result result = place_on_cpu(scene_with(9));
  EXPECT_EQ(result.summary.layers[1].placed, 6U);
  EXPECT_EQ(result.summary.layers[1].refused, 3U);
  EXPECT_THAT(result.summary.layers[1].advice, HasSubstr("can have only 6 children"));
}

TEST_P(Crowds, NoWallSplitsAPartyThatKeepsInSight) {
  for (const bool in_sight : {false, true}) {
    const Result result = place(kPeople + fmt::format(R"(
obstacles: {{wall: {{line: [[0, -9], [0, 9]]}}}}
layers:
  - {{name: hosts, assets: person, at: [[0.3, -4], [0.3, 0], [0.3, 4]]}}
  - {{name: friends, around: {{layer: hosts, radius: 1.5, in_sight: {}}}, assets: person, count: 6}})",
                                                      in_sight));
    EXPECT_TRUE(result.refusals.empty());
    EXPECT_EQ(count_in_layer(result, 1, [](const Row& row) { return row.x < 0; }) == 0, in_sight);
  }
}

}  // namespace
}  // namespace strew::test
