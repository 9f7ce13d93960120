// Ranked cells: the slots of a `density`, which only gains objects as it grows.
//
// The world is a quadtree of squares, and each square has one point. A square takes over its parent's point if that
// lies in it, and otherwise draws its own, so each level of the tree has all the points of the level above and three
// times as many new ones (a progressive jittered sequence: Christensen, Kensler and Kilpatrick, 2018). A point's *rank*
// is the density from which it exists. A layer has a slot for each square of the first level that is dense enough, its
// *fine* squares, and the slots whose ranks are too high are absent. A field only moves that threshold.
//
// Invariant: a point's rank, place and id, and the square that it retries in, are the same from whichever level it is
// seen. Only the one point in 4^kMaxAge that is older than the tree is followed up can change between levels.
#pragma once

#include "kernels/core/permutation.hpp"
#include "kernels/geometry/position.hpp"

namespace strew::rules {

/// A point's *age* is how many levels above the fine squares it was drawn.
constexpr int kMaxAge = 5;

/// An id is the Morton code of the point, with so many bits to each axis, over its level.
constexpr int kRankedCoordinateBits = 28;
constexpr int kLevelBits = 6;

struct RankedCells {
  int fine_shift = 0;          // A fine square is 2^shift ticks wide, and so on for the other shifts.
  int retry_shift = 0;         // The widest square that a slot retries in.
  int retry_levels = 0;        // Nor is that more levels above the square that drew its point.
  int id_shift = 0;            // The step of an id's coordinates.
  int level_bits = 0;          // The low bits of a slot's number that give its level.
  std::uint32_t max_rank = 0;  // In 2^-32 of one to each fine square.
  double per_rank = 0;         // From a rank to its share of the layer's density.
};

struct RankedPoint {
  Position corner;         // Of the square that its first draw falls in, which is 2^-kMaxAge of the one that drew it.
  std::uint32_t rank = 0;  // The low three bits hold its age.
};

STREW_HOST_DEVICE int age_of(std::uint32_t rank) { return static_cast<int>(rank & 7U); }

/// The bits of a number, at the even places of another.
STREW_INLINE std::uint64_t spread_bits(std::uint32_t number) {
  std::uint64_t bits = number;
  bits = (bits | (bits << 16)) & 0x0000FFFF0000FFFFU;
  bits = (bits | (bits << 8)) & 0x00FF00FF00FF00FFU;
  bits = (bits | (bits << 4)) & 0x0F0F0F0F0F0F0F0FU;
  bits = (bits | (bits << 2)) & 0x3333333333333333U;
  return (bits | (bits << 1)) & 0x5555555555555555U;
}

/// The column and row of a Morton code.
STREW_INLINE Vec<std::uint32_t> place_of_code(std::uint32_t code) {
  const auto gathered = [](std::uint32_t bits) {
    bits &= 0x55555555U;
    bits = (bits | (bits >> 1)) & 0x33333333U;
    bits = (bits | (bits >> 2)) & 0x0F0F0F0FU;
    bits = (bits | (bits >> 4)) & 0x00FF00FFU;
    return (bits | (bits >> 8)) & 0x0000FFFFU;
  };
  return {gathered(code), gathered(code >> 1)};
}

/// Ids wrap about the world.
STREW_INLINE std::uint64_t ranked_id(const RankedCells& cells, Position at, std::uint32_t level) {
  const auto spread = [&](std::int64_t ticks) {
    return spread_bits(static_cast<std::uint32_t>(ticks >> cells.id_shift) & ((1U << kRankedCoordinateBits) - 1));
  };
  return (((spread(at.y) << 1) | spread(at.x)) << kLevelBits) | level;
}

/// The point of the fine square in this column and row of the world. It has no branch, so that loops of it vectorise.
STREW_INLINE RankedPoint ranked_point(const RankedCells& cells, std::uint64_t key, Position fine, std::uint32_t level) {
  constexpr std::uint32_t kLow = (1U << kMaxAge) - 1;
  constexpr std::uint32_t kBothHalves = 0x10001;
  const Vec<std::uint32_t> root = convert<std::uint32_t>(Position{fine.x >> kMaxAge, fine.y >> kMaxAge});
  const Vec<std::uint32_t> low{static_cast<std::uint32_t>(fine.x) & kLow, static_cast<std::uint32_t>(fine.y) & kLow};
  // Places within the root count in 2^-kMaxAge of a fine square, with x in the low half of a word and y in the high.
  const std::uint32_t square = (low.x | (low.y << 16)) << kMaxAge;
  std::uint32_t place = 0;
  std::uint32_t rank = 0;
  std::uint32_t turn = 0;  // From 0 to 2, by the parent's hash.
  STREW_UNROLLED
  for (int age = kMaxAge; age >= 0; --age) {
    const std::uint32_t column = (root.x << (kMaxAge - age)) | (low.x >> age);
    const std::uint32_t row = (root.y << (kMaxAge - age)) | (low.y >> age);
    const auto layer_of_tree = static_cast<std::uint32_t>(cells.fine_shift + age) + (level << 8);
    const std::uint32_t hash = hashed(low_word(key) + column * kPhiloxMultiplier0 + row * kPhiloxMultiplier1 +
                                      layer_of_tree * kPhiloxKeyStep1);
    const std::uint32_t outer_bits = ~(((1U << (kMaxAge + age)) - 1) * kBothHalves);
    const std::uint32_t word = hash * kPhiloxKeyStep0;
    // The three new points of a square take a third of the level's ranks each, so that no square runs ahead.
    const std::uint32_t apart = ((place ^ square) >> (kMaxAge + age)) & kBothHalves;
    const std::uint32_t sibling = (apart | (apart >> 15)) & 3U;
    const std::uint32_t third = sibling + turn > 3 ? sibling + turn - 3 : sibling + turn;
    const std::uint32_t own_rank = (age == kMaxAge ? word : (third << 30) | (word >> 2)) >> (2 * age);
    const bool inherits = age < kMaxAge && sibling == 0;
    turn = (3 * (hash >> 24)) >> 8;
    place = inherits ? place : (square & outer_bits) | ((hash & (kLow * kBothHalves)) << age);
    rank = inherits ? rank : (own_rank & ~7U) | static_cast<std::uint32_t>(age);
  }
  const int shift = cells.fine_shift - kMaxAge;
  return {{(fine.x * (1 << kMaxAge) + (place & kLow)) << shift, (fine.y * (1 << kMaxAge) + ((place >> 16) & kLow))
                                                                    << shift},
          rank};
}

/// Slots go in the order of their ids. Each level has its own point in a fine square, so that is not the levels' order.
STREW_OUT_OF_LINE std::uint32_t nth_level_by_id(RankedCells cells, std::uint64_t key, Position fine,
                                                std::uint32_t nth) {
  // The ids of one square differ only in the kMaxAge highest bits of each coordinate within it, and in the level.
  const int low_bits = max(2 * (cells.fine_shift - kMaxAge - cells.id_shift), 0) + kLevelBits;
  Array<std::uint16_t, 1U << kLevelBits> sorted;
  STREW_ROLLED
  for (std::uint32_t level = 0; level < 1U << cells.level_bits; ++level) {
    const std::uint64_t id = ranked_id(cells, ranked_point(cells, key, fine, level).corner, level);
    const auto own = static_cast<std::uint16_t>(((id >> low_bits) << kLevelBits) | level);
    std::uint32_t i = level;
    for (; i > 0 && sorted[i - 1] > own; --i) sorted[i] = sorted[i - 1];
    sorted[i] = own;
  }
  return sorted[nth] % (1U << kLevelBits);
}

/// Draws fall in a square that is 2^shift ticks wide, aligned to the world, and holds the point's `corner`.
STREW_INLINE int draw_shift(const RankedCells& cells, std::uint32_t rank, bool is_first) {
  const int own_square = cells.fine_shift + age_of(rank);
  return is_first ? own_square - kMaxAge
                  : max(min(cells.retry_shift, own_square + cells.retry_levels), own_square - kMaxAge);
}

}  // namespace strew::rules
