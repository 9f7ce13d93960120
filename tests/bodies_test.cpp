// What bodies in three dimensions promise, measured on the rows alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <numbers>

#include "host/model/quaternion.hpp"
#include "host/model/scene.hpp"
#include "tests/random_bodies.hpp"
#include "tests/support.hpp"

namespace strew::test {
namespace {

STREW_ON_ALL_BACKENDS(Bodies);

model::Point3 turned_by(const Row& row, model::Point3 way) {
  return model::Quaternion{static_cast<double>(row.qx), static_cast<double>(row.qy), static_cast<double>(row.qz),
                           static_cast<double>(row.qw)}
      .turn(way);
}

/// The height of the lowest corner of `<mesh 6>`.
double bottom_of_brick(const Row& row) {
  double lowest = model::kUnlimited;
  for (const int corner : {0, 1, 2, 3, 4, 5, 6, 7})
    lowest = std::min(lowest, turned_by(row, {(corner & 1) != 0 ? 0.025 : -0.025, (corner & 2) != 0 ? 0.05 : -0.05,
                                              (corner & 4) != 0 ? 0.2 : 0})
                                  .z);
  return row.z + lowest;
}

template <typename Test>
double share_of(const std::vector<Row>& rows, Test test) {
  return static_cast<double>(std::ranges::count_if(rows, test)) / static_cast<double>(rows.size());
}

TEST_P(Bodies, ABoxLiesOnItsLargeFacesMostOften) {
  const std::vector<Row> rows = place(with_meshes(R"(
assets: {brick: {mesh: <mesh 6>}}
layers: [{name: it, zone: {rect: [0, 0, 40, 40]}, assets: brick, count: 1500, rest: stable}])")
                                          .model())
                                    .rows;
  const auto lies_across = [&](model::Point3 axis) {
    return share_of(rows, [&](const Row& row) { return std::abs(turned_by(row, axis).z) > 0.99999; });
  };
  // The large faces take 67% of the view from the centre of mass, and the middle ones 26%.
  EXPECT_GT(lies_across({1, 0, 0}), 0.62);
  EXPECT_GT(lies_across({0, 1, 0}), 0.1);
  EXPECT_GT(lies_across({0, 1, 0}), lies_across({0, 0, 1}));
  EXPECT_NEAR(lies_across({1, 0, 0}) + lies_across({0, 1, 0}) + lies_across({0, 0, 1}), 1, 1e-9);
  for (const Row& row : rows) ASSERT_NEAR(bottom_of_brick(row), 0, 1e-6);
}

TEST_P(Bodies, ChildrenStandOnTheFloorsOfTheirParentsMesh) {
  const auto heights_for = [](const char* parent, const char* keys) {
    const Result result = place(with_meshes(fmt::format(R"(
assets: {{parent: {{mesh: {}}}, brick: {{mesh: <mesh 6>}}}}
layers:
  - {{name: parents, at: [[0, 0], [5, 0], [10, 0]], assets: parent}}
  - {{name: it, on_top_of: parents, assets: brick, count: 6, rest: stable, {}}})",
                                                        parent, keys))
                                    .model());
    EXPECT_TRUE(result.refusals.empty());
    std::set<long> millimetres;
    for (const Row& row : rows_of_layer(result, 1)) millimetres.insert(std::lround(1000 * bottom_of_brick(row)));
    return millimetres;
  };
  EXPECT_THAT(heights_for("<mesh 2>", "hints: {level: lowest}"), testing::ElementsAre(50));
  EXPECT_THAT(heights_for("<mesh 3>", "hints: {level: all}"), testing::ElementsAre(100, 700, 1300));
  EXPECT_THAT(heights_for("<mesh 3>", "hints: {level: 2}"), testing::ElementsAre(700));
  EXPECT_THAT(heights_for("<mesh 2>, size: [0.8, 0.8]", ""), testing::ElementsAre(400));
}

TEST_P(Bodies, OnlyTrueShapesGoUnderATableAndThenNotIntoItsLegs) {
  const auto under_table = [](const char* collision) {
    return rows_of_layer(place(with_meshes(fmt::format(R"(
assets: {{table: {{mesh: <mesh 1>}}, stool: {{radius: 0.1, height: 0.5}}, post: {{radius: 0.1, height: 0.9}}}}
layers:
  - {{name: table, at: [[0, 0]], assets: table, yaw: 0}}
  - {{name: it, zone: {{rect: [-1, -0.6, 1, 0.6]}}, assets: [stool, post], count: 60, attempts: 20, collision: {}}})",
                                                       collision))
                                   .model()),
                         1);
  };
  EXPECT_TRUE(under_table("bounds").empty());
  const std::vector<Row> rows = under_table("mesh");
  EXPECT_GT(rows.size(), 15U);
  for (const Row& row : rows) {
    EXPECT_EQ(+row.asset, 1);
    EXPECT_GT(std::hypot(std::max(0.86 - std::abs(row.x), 0.0), std::max(0.46 - std::abs(row.y), 0.0)), 0.1);
  }
}

TEST_P(Bodies, FacesTakeObjectsEvenlyByTrueArea) {
  const std::vector<Row> rows = place(with_meshes(R"(
surfaces: {block: {mesh: <mesh 8>}}
layers: [{name: it, on_faces: block, density: 200}])")
                                          .model())
                                    .rows;
  ASSERT_EQ(rows.size(), 28U * 200);
  for (const auto& [normal, area] : std::vector<std::pair<model::Point3, double>>{
           {{0, 0, 1}, 8}, {{0, 0, -1}, 8}, {{0, 1, 0}, 4}, {{0, -1, 0}, 4}, {{1, 0, 0}, 2}, {{-1, 0, 0}, 2}}) {
    const double share = share_of(rows, [&, way = normal](const Row& row) {
      const double out = dot(model::Point3{row.x / 2, row.y, 2 * row.z - 1}, way);
      return dot(turned_by(row, {0, 0, 1}), way) > 0.99999 && std::abs(out - 1) < 1e-6;
    });
    EXPECT_NEAR(share * 28 * 200, area * 200, 4 * std::sqrt(area * 200));
  }
}

TEST_P(Bodies, ObjectsOnFacesAndInTheAirKeepTheirSpacingInThreeDimensions) {
  for (const char* keys :
       {"on_faces: block, slope: [80, 100], fill: true", "zone: {rect: [0, 0, 0.6, 0.6]}, lift: [0, 9], count: 70"}) {
    const std::vector<Row> rows =
        place(
            with_meshes(
                fmt::format("surfaces: {{block: {{mesh: <mesh 8>}}}}\nlayers: [{{name: it, spacing: 0.3, {}}}]", keys))
                .model())
            .rows;
    double closest = model::kUnlimited;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        closest = std::min(closest, std::hypot(distance_between(rows[i], rows[j]), rows[i].z - rows[j].z));
    }
    EXPECT_GE(rows.size(), 70U) << keys;
    EXPECT_THAT(closest, testing::AllOf(testing::Gt(0.3), testing::Lt(0.32))) << keys;
  }
}

TEST_P(Bodies, TumbledObjectsTakeEveryRotationEvenlyAndFloatWithinTheirLift) {
  const std::vector<Row> rows = place(with_meshes(R"(
assets: {brick: {mesh: <mesh 6>}}
layers: [{name: it, zone: {rect: [0, 0, 40, 40]}, assets: brick, count: 2000, lift: [1, 2], tumble: true}])")
                                          .model())
                                    .rows;
  // Any axis of an even rotation is even on the sphere, and so is even in each coordinate.
  for (const model::Point3 axis : {model::Point3{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
    for (const double limit : {-0.5, 0.0, 0.8}) {
      EXPECT_NEAR(share_of(rows, [&](const Row& row) { return turned_by(row, axis).z < limit; }), (limit + 1) / 2,
                  0.04);
      EXPECT_NEAR(share_of(rows, [&](const Row& row) { return turned_by(row, axis).x < limit; }), (limit + 1) / 2,
                  0.04);
    }
  }
  for (const Row& row : rows) ASSERT_NEAR(bottom_of_brick(row), 1.5, 0.50001);
  EXPECT_NEAR(share_of(rows, [](const Row& row) { return bottom_of_brick(row) < 1.25; }), 0.25, 0.04);
}

TEST_P(Bodies, ASectorTurnsWithItsParent) {
  const Result result = place(R"(
layers:
  - {name: parent, at: [[0, 0]], yaw: 100}
  - {name: it, around: {layer: parent, radius: [1, 2], angle: [-20, 50]}, count: 300})");
  std::vector<double> degrees;
  for (const Row& row : rows_of_layer(result, 1)) degrees.push_back(std::atan2(row.y, row.x) * 180 / std::numbers::pi);
  EXPECT_NEAR(std::ranges::min(degrees), 81, 1);
  EXPECT_NEAR(std::ranges::max(degrees), 149, 1);
}

TEST_P(Bodies, TheGapHoldsWithinAndAcrossLayersHoweverTheyRelax) {
  const Result result = place(R"(
gap: 0.2
assets: {disc: {radius: 0.3}}
layers:
  - {name: first, zone: {rect: [0, 0, 12, 12]}, assets: disc, count: 60}
  - {name: second, zone: {rect: [0, 0, 12, 12]}, assets: disc, count: 200, attempts: 20, relax: 0.3, spacing: {distance: 0.25, mode: footprint}})");
  EXPECT_FALSE(result.refusals.empty());
  EXPECT_NEAR(closest_pair_by_brute_force(result.rows), 0.805, 0.005);
}

TEST_P(Bodies, ClassesComeEquallyOftenAndUniqueAssetsOnceInAScene) {
  const Scene scene = Scene::parse(R"(
assets: {a1: {class: a}, a2: {class: a}, a3: {class: a}, a4: {class: a}, a5: {class: a}, b1: {class: b}, b2: {class: b}}
zones: {all: {rect: [0, 0, 9, 9]}}
layers:
  - {name: balanced, zone: all, assets: &all [a1, a2, a3, a4, a5, b1, b2], count: 20, balance: class}
  - {name: first, zone: all, assets: *all, count: 2, unique: true, balance: class}
  - {name: second, zone: all, assets: *all, count: [3, 5], unique: true})");
  std::set<std::int32_t> ever_first;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Result result = solve(scene, {.seed = seed, .backend = GetParam()});
    ASSERT_TRUE(verifies(scene, result));
    std::map<std::int32_t, int> balanced;
    std::set<std::int32_t> once;
    for (const Row& row : result.rows) {
      if (row.layer == 0) ++balanced[+row.asset];
      EXPECT_TRUE(row.layer == 0 || once.insert(+row.asset).second) << "seed " << seed;
      if (row.layer == 1) ever_first.insert(+row.asset);
    }
    EXPECT_EQ(balanced, (std::map<std::int32_t, int>{{0, 2}, {1, 2}, {2, 2}, {3, 2}, {4, 2}, {5, 5}, {6, 5}}));
    EXPECT_EQ(share_of(rows_of_layer(result, 1), [](const Row& row) { return row.asset < 5; }), 0.5);
  }
  EXPECT_GE(ever_first.size(), 6U);
}

}  // namespace
}  // namespace strew::test
