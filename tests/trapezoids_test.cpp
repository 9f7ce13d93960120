#include "host/compile/trapezoids.hpp"

#include <gtest/gtest.h>

#include <array>
#include <map>

#include "kernels/core/philox.hpp"
#include "kernels/geometry/angle.hpp"

namespace strew::test {
namespace {

using Numbers = std::array<double, 6>;

/// Sorts all the sides of every slab by their middles, and joins the slabs in which the same two face each other.
std::vector<Numbers> cut_slab_by_slab(const model::Polygon& polygon) {
  std::vector<std::array<model::Point, 2>> sides;
  std::vector<double> heights;
  model::for_each_side(polygon, [&](model::Point a, model::Point b) {
    if (a.y != b.y) sides.push_back({a.y < b.y ? a : b, a.y < b.y ? b : a});
    heights.push_back(a.y);
  });
  std::ranges::sort(sides);
  std::ranges::sort(heights);
  heights.erase(std::ranges::unique(heights).begin(), heights.end());
  const auto x_at = [&](std::size_t side, double y) {
    const auto [low, high] = sides[side];
    return y == high.y ? high.x : low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x);
  };

  std::vector<Numbers> pieces;
  std::vector<std::size_t> crossing;
  std::map<std::pair<std::size_t, std::size_t>, double> open;
  for (std::size_t level = 0; level < heights.size(); ++level) {
    const double y = heights[level];
    std::erase_if(crossing, [&](std::size_t side) { return sides[side][1].y == y; });
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (sides[side][0].y == y) crossing.push_back(side);
    }
    std::ranges::stable_sort(crossing, {},
                             [&](std::size_t side) { return x_at(side, y) + x_at(side, heights[level + 1]); });
    std::map<std::pair<std::size_t, std::size_t>, double> facing;
    for (std::size_t i = 0; i < crossing.size(); i += 2) facing[{crossing[i], crossing[i + 1]}] = y;
    for (const auto& [pair, bottom] : open) {
      const auto [left, right] = pair;
      if (facing.contains(pair)) {
        facing[pair] = bottom;
      } else if ((x_at(right, bottom) - x_at(left, bottom)) + (x_at(right, y) - x_at(left, y)) > 0) {
        pieces.push_back({bottom, x_at(left, bottom), y, x_at(left, y), x_at(right, bottom), x_at(right, y)});
      }
    }
    open = facing;
  }
  std::ranges::sort(pieces);
  return pieces;
}

std::vector<Numbers> cut(const model::Polygon& polygon) {
  std::vector<Numbers> pieces;
  for (const rules::Trapezoid& piece : compile::cut_into_trapezoids({polygon}))
    pieces.push_back({piece.bottom, piece.bottom_left, piece.top, piece.top_left, piece.bottom_right, piece.top_right});
  return pieces;
}

/// A spiky ring about `centre`, with its corners on multiples of `step`.
model::Ring star(std::uint32_t trial, std::uint32_t corners, model::Point centre, double reach, double step) {
  model::Ring ring;
  for (std::uint32_t i = 0; i < corners; ++i) {
    const double share = 0.5 + (rules::philox({trial, i, corners, 0}, 2).a % 1024) / 2048.0;
    const rules::Vec<double> corner = rules::direction<double>(i * (~0U / corners)) * (reach * share / step);
    ring.push_back({centre.x + std::round(corner.x) * step, centre.y + std::round(corner.y) * step});
  }
  return ring;
}

// Coarse steps make sides that touch, cross, lie flat or have no length, as rounding may. Far from the origin, the
// middles of sides that differ come out the same.
TEST(Trapezoids, AreThoseThatSortingEverySlabGives) {
  for (std::uint32_t trial = 0; trial < 600; ++trial) {
    const double size = std::array{1.0, 1e-7}[trial / 3 % 2];
    const double step = std::array{1e-6, 1.0, 8.0}[trial % 3] * size;
    const model::Point centre{trial % 5 == 0 ? 2e8 : 0, trial % 7 == 0 ? -1e7 : 0};
    model::Polygon polygon{star(trial, 8 + trial % 200, centre, 100 * size, step)};
    for (std::uint32_t hole = 0; hole < trial % 4; ++hole)
      polygon.push_back(star(trial, 3 + 4 * hole, {centre.x + (25.0 * hole - 25) * size, centre.y}, 12 * size, step));
    const std::vector<Numbers> expected = cut_slab_by_slab(polygon);
    ASSERT_FALSE(expected.empty());
    ASSERT_EQ(cut(polygon), expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace strew::test
