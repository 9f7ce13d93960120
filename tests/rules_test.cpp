#include <gtest/gtest.h>

#include <numbers>

#include "host/compile/footprints.hpp"
#include "host/compile/trapezoids.hpp"
#include "host/verify/shapes.hpp"
#include "kernels/cpu/common/random_batch.hpp"
#include "kernels/rules/layer.hpp"
#include "src/include/strew/strew.hpp"
#include "tests/dice.hpp"

namespace strew::test {
namespace {

std::array<std::uint32_t, 4> listed(rules::Words words) { return {words.a, words.b, words.c, words.d}; }

// The known answers for philox4x32 with 7 rounds that come with Random123.
TEST(Philox, GivesThePublishedVectors) {
  EXPECT_EQ(listed(rules::philox({0, 0, 0, 0}, 0)), listed({0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}));
  EXPECT_EQ(listed(rules::philox({~0U, ~0U, ~0U, ~0U}, ~0ULL)),
            listed({0x5207ddc2, 0x45165e59, 0x4d8ee751, 0x8c52f662}));
  EXPECT_EQ(listed(rules::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822)),
            listed({0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a}));
}

TEST(Philox, OnVectorsEqualsTheScalarRule) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  cpu::RandomBatch batch;
  for (std::uint32_t i = 0; i < 201; ++i) batch.ask(i, i * kOdd, i * 77);
  batch.run(kOdd, rules::Stream::kTraits, 201);
  for (std::uint32_t i = 0; i < 201; ++i) {
    EXPECT_EQ(listed(batch[i]), listed(rules::random_words(kOdd, rules::Stream::kTraits, i * kOdd, i * 77)));
  }
}

TEST(Direction, AgreesWithTheLibraryAllRound) {
  for (std::uint64_t angle = 0; angle < (1ULL << 32); angle += 1 << 17) {
    const double radians = static_cast<double>(angle) / rules::kAnglesPerTurn * 2 * std::numbers::pi;
    const auto single = rules::convert<double>(rules::direction<float>(static_cast<rules::Angle>(angle)));
    const auto twice = rules::direction<double>(static_cast<rules::Angle>(angle));
    ASSERT_LT(std::hypot(single.x - std::cos(radians), single.y - std::sin(radians)), 2e-7);
    ASSERT_LT(std::hypot(twice.x - std::cos(radians), twice.y - std::sin(radians)), 3e-9);
  }
}

/// A disc, and two convex polygons about their pivots, which may be slivers or have tiny edges.
struct RandomFootprints {
  explicit RandomFootprints(Dice& dice) {
    list.push_back({.half = {}, .inner = 0.4F, .outer = 0.4F});
    for (int polygon = 0; polygon < 2; ++polygon) {
      const auto first = static_cast<std::uint32_t>(corners.size());
      const double width = dice.pick({1.0, 0.5, 0.02});
      const int count = dice.pick({3, 4, 9});
      for (int i = 0; i < count; ++i) {
        const double angle = 2 * std::numbers::pi * (i + dice.between(0, 0.4)) / count;
        for (const double further : {0.0, 1e-6}) {
          if (further == 0 || dice.chance(0.1))
            corners.push_back(
                rules::convert<float>(rules::Vec{std::cos(angle + further), width * std::sin(angle + further)}));
        }
      }
      list.push_back(
          {rules::Form::kPolygon, first, static_cast<std::uint32_t>(corners.size()) - first, {}, 0, 1.0001F});
    }
  }

  rules::Footprints view() const { return {compile::view_of(list), compile::view_of(corners)}; }

  std::vector<rules::Footprint> list;
  std::vector<rules::Vec<float>> corners{{0, 0}, {1, 0}};
};

TEST(Separation, QuickTestsSettleMostShapesAndNeverContradictTheExactTestInDoubles) {
  Dice dice(5);
  std::array<int, 3> answers{};
  const auto expect_agreement = [&](rules::Nearness quick, bool is_apart) {
    ++answers.at(static_cast<std::size_t>(quick));
    EXPECT_NE(quick, is_apart ? rules::Nearness::kNear : rules::Nearness::kFar);
  };
  for (int trial = 0; trial < 20000 && !HasFailure(); ++trial) {
    const RandomFootprints shapes(dice);
    const rules::Footprints footprints = shapes.view();
    const auto point = [&] { return rules::Vec<double>{dice.between(-1, 1), dice.between(-1, 1)}; };
    const auto body = [&](std::uint32_t footprint) {
      return rules::Body{rules::to_ticks(point()), rules::direction<float>(dice.word()),
                         static_cast<float>(dice.between(0.5, 1.5)), static_cast<std::uint16_t>(footprint)};
    };
    const rules::Body a = body(dice.word() % 2);
    const rules::Body b = body(2);
    const float gap = dice.pick({1e-5F, 0.05F, 0.5F, -0.01F});
    const rules::Vec<double> pivot = rules::to_units<double>(a.at);
    const auto shape = rules::shape_of(footprints, a, pivot);
    expect_agreement(
        rules::upright_nearness(footprints, a, b, rules::to_units<float>(b.at - a.at), gap, a.scale + b.scale),
        apart(shape, rules::shape_of(footprints, b, rules::to_units<double>(b.at)), double{gap}));

    const rules::Vec<double> middle = point();
    const rules::Vec<double> half = point() * dice.pick({0.0, 1e-4, 1.0, 30.0, 1e5});
    const rules::Stroke stroke{middle - half, middle + half, dice.pick({0.0, 0.2})};
    const rules::Convex<double> line{{footprints.corners.data, 2}, false, stroke.from, half * 2, {}, stroke.radius};
    expect_agreement(rules::stroke_nearness(footprints, stroke, a, pivot, rules::outer_radius(footprints, a), gap),
                     apart(shape, line, double{gap}));
  }
  EXPECT_GT(std::min(answers[0], answers[1]), 8000);
  EXPECT_LT(answers[2], 8000);
}

// Separating axes in floats against the verifier's GJK in doubles, on every pair of forms.
TEST(Separation, IsExactButForItsSlackAndNeverErrsTowardsAccepting) {
  const Scene scene = Scene::parse(R"(
assets: {dot: {}, disc: {radius: 0.7}, box: {size: [3, 1]}, half: {semicircle: 1.2},
         wedge: {polygon: [[0.5, 0], [2, -0.4], [2.2, 0.5], [1, 0.9]]}}
layers: [{name: a, zone: {rect: [0, 0, 1, 1]}, count: 0}])");
  compile::Arena arena;
  const rules::Footprints footprints = compile::FootprintList(scene.model()).move_to(arena);
  const auto object = [&](std::uint32_t asset, rules::Words words) {
    const rules::Candidate candidate{.at = rules::to_ticks({5e5, 6e6}) + rules::Position{words.a >> 6, words.b >> 6},
                                     .yaw = words.c,
                                     .scale = 0.5F + static_cast<float>(words.d % 1000) / 1000,
                                     .footprint = static_cast<std::uint16_t>(asset + 1)};
    const rules::Vec<double> at = rules::to_units<double>(candidate.at);
    const auto half_turn = rules::convert<float>(rules::direction<double>(candidate.yaw / 2));
    const Row row{.asset = static_cast<std::int32_t>(asset),
                  .x = at.x,
                  .y = at.y,
                  .qz = half_turn.y,
                  .qw = half_turn.x,
                  .scale = candidate.scale};
    return std::pair(rules::body_of(footprints, candidate), verify::Footprint::of(scene.model(), row));
  };
  int apart = 0;
  for (std::uint32_t trial = 0; trial < 10000; ++trial) {
    const auto [a, a_shape] = object(trial % 5, rules::philox({trial, 0, 0, 0}, 1));
    const auto [b, b_shape] = object(trial / 5 % 5, rules::philox({trial, 1, 0, 0}, 1));
    const auto near = [&](double distance) {
      const bool answer = rules::bodies_near(footprints, a, b, static_cast<float>(distance), {rules::InDoubt::kNear});
      EXPECT_EQ(answer, rules::bodies_near(footprints, b, a, static_cast<float>(distance), {rules::InDoubt::kNear}));
      return answer;
    };
    double gap = 0;
    for (int halving = 0; halving < 34; ++halving) {
      if (const double next = gap + std::ldexp(8, -halving); !verify::closer_than(a_shape, b_shape, next)) gap = next;
    }
    ASSERT_TRUE(near(gap)) << "trial " << trial;
    if (gap < 1e-4) continue;
    ++apart;
    ASSERT_FALSE(near(gap - 1e-4)) << "trial " << trial;
    ASSERT_FALSE(rules::bodies_near(footprints, a, b, static_cast<float>(gap), {rules::InDoubt::kFar}))
        << "trial " << trial;
  }
  EXPECT_GT(apart, 5000);
  EXPECT_LT(apart, 9000);
}

TEST(Trapezoids, AddUpToThePolygonsArea) {
  for (std::uint32_t trial = 0; trial < 200; ++trial) {
    const auto star = [&](std::uint32_t corners, double min, double range) {
      model::Ring ring;
      for (std::uint32_t i = 0; i < corners; ++i) {
        const double reach = min + range * (rules::philox({trial, i, corners, 0}, 2).a % 8) / 8;
        const rules::Vec<double> corner = rules::direction<double>(i * (~0U / corners)) * reach;
        ring.push_back(
            {std::round(corner.x), std::round(corner.y)});  // Whole numbers, so that many heights are shared.
      }
      return ring;
    };
    const model::Polygon polygon{star(8 + trial % 30, 60, 60), star(3 + trial % 5, 10, 20)};
    EXPECT_NEAR(compile::area_of(compile::cut_into_trapezoids({polygon})),
                model::signed_area(polygon[0]) - model::signed_area(polygon[1]), 1e-7);
  }
}

}  // namespace
}  // namespace strew::test
