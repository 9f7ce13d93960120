// What spares work on fixed geometry must never change an answer.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <set>

#include "host/compile/bvh_builder.hpp"
#include "src/geometry/contacts.hpp"
#include "src/geometry/polygon_tools.hpp"

namespace strew {
namespace {

std::int64_t below(std::mt19937_64& random, std::int64_t end) {
  return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(end));
}

/// Of every order of magnitude up to `end`.
std::int64_t any_size(std::mt19937_64& random, std::int64_t end) { return below(random, end) >> below(random, 16); }

TEST(Trees, ASearchIsOfferedEveryItemInReachOnce) {
  std::size_t found = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    const rules::Position world{std::int64_t{4} << below(random, 40), std::int64_t{4} << below(random, 40)};
    const auto somewhere = [&](std::int64_t spread) {
      return rules::Position{below(random, spread * world.x) - spread * world.x / 2,
                             below(random, spread * world.y) - spread * world.y / 2};
    };
    const std::int64_t fineness = seed % 2 == 0 ? 1 : 64;
    std::vector<rules::Box> boxes(seed < 2 ? 20000 : static_cast<std::size_t>(200 + below(random, 2000)));
    for (rules::Box& box : boxes) {
      box.low = somewhere(1);
      box.high = box.low + rules::Position{any_size(random, world.x) / fineness, any_size(random, world.y) / fineness};
    }
    std::vector<std::size_t> numbers(boxes.size());
    std::iota(numbers.begin(), numbers.end(), std::size_t{0});
    compile::Arena arena;
    const auto tree = compile::build_bvh(arena, numbers, [&](std::size_t i) { return boxes[i]; });
    ASSERT_FALSE(tree.entrances.squares.empty());

    for (int search = 0; search < 200; ++search) {
      const std::int64_t reach = any_size(random, std::max(world.x, world.y));
      const rules::Box& aim = boxes[static_cast<std::size_t>(search)];
      const std::array<rules::Position, 3> places{somewhere(3), aim.low - rules::Position{reach, 0},
                                                  aim.high + rules::Position{0, reach}};
      const rules::Position at = places.at(static_cast<std::size_t>(search % 3));
      std::vector<int> offers(boxes.size());
      rules::any_item(tree, at, reach, [&](std::size_t i) { return ++offers[i] > 1; });
      for (std::size_t i = 0; i < boxes.size(); ++i) {
        const auto dx = static_cast<double>(std::clamp(at.x, boxes[i].low.x, boxes[i].high.x) - at.x);
        const auto dy = static_cast<double>(std::clamp(at.y, boxes[i].low.y, boxes[i].high.y) - at.y);
        if (std::hypot(dx, dy) > static_cast<double>(reach)) continue;
        ASSERT_EQ(offers[i], 1) << "seed " << seed << ", search " << search;
        ++found;
      }
    }
  }
  EXPECT_GT(found, 10000U);
}

constexpr int kSide = 40;

model::Ring rectangle(int left, int bottom, int right, int top) {
  return model::Bounds{{1.0 * left, 1.0 * bottom}, {1.0 * right, 1.0 * top}}.ring();
}

/// Rectangles and frames on whole units, so that many share a side, or lie in another's body or hole.
std::vector<model::Polygon> random_frames(std::mt19937_64& random, std::set<std::pair<int, int>>& covered) {
  std::vector<model::Polygon> frames;
  for (int i = 0; i < 8; ++i) {
    const auto size = static_cast<int>(1 + below(random, i < 2 ? kSide - 1 : 5));
    const auto left = static_cast<int>(below(random, kSide - size));
    const auto bottom = static_cast<int>(below(random, kSide - size));
    const auto rim = static_cast<int>(1 + below(random, size));
    frames.push_back({rectangle(left, bottom, left + size, bottom + size)});
    if (2 * rim < size)
      frames.back().push_back(rectangle(left + rim, bottom + rim, left + size - rim, bottom + size - rim));
    for (int cell = 0; cell < size * size; ++cell) {
      const int x = cell % size;
      const int y = cell / size;
      if (std::min({x, y, size - 1 - x, size - 1 - y}) < rim) covered.emplace(left + x, bottom + y);
    }
  }
  return frames;
}

TEST(Merging, LeavesTheAreaAndTheBoundaryOfTheUnion) {
  const scene::PolygonTools tools;
  int split_further = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    std::set<std::pair<int, int>> covered;
    const std::vector<model::Polygon> frames = random_frames(random, covered);
    std::vector<model::Bounds> bounds(frames.size());
    for (std::size_t i = 0; i < frames.size(); ++i) bounds[i].add(frames[i][0]);
    split_further += scene::group_by_sides(frames).size() > scene::group_by_bounds(bounds).size() ? 1 : 0;

    double area = 0;
    double boundary = 0;
    for (const model::Polygon& polygon : tools.merge(frames)) {
      for (std::size_t i = 0; i < polygon.size(); ++i)
        area += (i == 0 ? 1 : -1) * std::abs(model::signed_area(polygon[i]));
      model::for_each_side(polygon,
                           [&](model::Point a, model::Point b) { boundary += std::hypot(b.x - a.x, b.y - a.y); });
    }
    std::size_t shared_sides = 0;
    for (const auto& [x, y] : covered) shared_sides += covered.count({x + 1, y}) + covered.count({x, y + 1});
    ASSERT_EQ(area, static_cast<double>(covered.size())) << "seed " << seed;
    ASSERT_EQ(boundary, static_cast<double>(4 * covered.size() - 2 * shared_sides)) << "seed " << seed;
  }
  EXPECT_GT(split_further, 20);
}

}  // namespace
}  // namespace strew
