// Cell classes: a grid that says what the static constraints can do to any candidate in each square of ground. Cell
// classes spare most candidates the exact tests, and never change an answer.
#pragma once

#include <cstring>

#include "kernels/geometry/position.hpp"
#include "kernels/rules/reason.hpp"

namespace strew::rules {

/// Which static constraints need an exact test in one square, and which one is surely broken there.
struct CellClass {
  static constexpr std::uint32_t kTestBits = 12;
  static constexpr std::uint16_t kTestZone = 1;
  /// Without `kTestFloor`, a draw finds a floor, unless the sure reason is `kZone`. Under a sure `kNoGround` it finds
  /// none.
  static constexpr std::uint16_t kTestFloor = 2;
  static constexpr std::uint16_t kTestGround = 4;  // Edges, no-go parts, gaps, ceilings and walls.
  static constexpr std::uint16_t kTestLimits = 8;  // Slope and altitude.
  static constexpr std::uint16_t kTestMask = 16;
  static constexpr std::uint16_t kTestContext = 32;  // Context, reach and line of sight.
  static constexpr std::uint32_t kFirstProximityBit = 6;
  static constexpr std::uint16_t kTestAll = (1U << kTestBits) - 1;

  /// Low bits: the tests that are needed. High bits: the reason that holds if those tests pass.
  std::uint16_t bits = 0;

  /// The test bit of one of `StaticConstraints::proximities`. Late proximities share the last bit.
  static STREW_HOST_DEVICE std::uint16_t proximity_test(std::uint32_t rule) {
    return static_cast<std::uint16_t>(1U << min(kFirstProximityBit + rule, kTestBits - 1));
  }
  static STREW_HOST_DEVICE std::uint16_t breaks(Reason reason) {
    assert(static_cast<std::uint32_t>(reason) < 1U << (16 - kTestBits));
    return static_cast<std::uint16_t>(static_cast<std::uint32_t>(reason) << kTestBits);
  }
  STREW_HOST_DEVICE Reason sure_reason() const { return static_cast<Reason>(bits >> kTestBits); }
  STREW_HOST_DEVICE bool needs_test(std::uint16_t rules) const { return (bits & rules) != 0; }
};

static_assert(static_cast<std::uint32_t>(Reason::kCollision) < 1U << (16 - CellClass::kTestBits));

/// The height of a floor as the broad phase compares it: to within the layer's `Levels::error`, or NaN. The lowest bit
/// is set if a body there may be sunk by more than that error.
STREW_HOST_DEVICE float rough_height(double z, float error, bool may_sink) {
  const auto nearest = static_cast<float>(std::fabs(z) * 5e-7 <= static_cast<double>(error) ? z : kNotANumber);
  std::uint32_t bits = 0;
  std::memcpy(&bits, &nearest, sizeof bits);
  bits = (bits & ~1U) | (may_sink ? 1U : 0U);
  float rough = 0;
  std::memcpy(&rough, &bits, sizeof bits);
  return rough;
}

/// What is known of the floor that one of a layer's level numbers picks in a square.
struct FloorClass {
  enum class Presence : std::uint8_t { kUnknown, kAbsent, kPresent };

  float height = 0;  // `height` and `surface` hold for `kPresent`: one floor, at one rough height, all over the square.
  std::uint16_t surface = 0;
  Presence presence = Presence::kUnknown;
  bool even = false;  // A body on the floor is on the same level as any in reach that has the same level number.
};

/// The cell classes over all the ground that a layer draws from.
struct CellClassGrid {
  static constexpr int kPartBits = 3;
  static constexpr std::uint32_t kPartsAcross = 1U << kPartBits;

  Span<CellClass> cell_classes;  // By square. Empty: every test is needed everywhere.
  Span<FloorClass> floors;       // `levels` for each square. Empty where the layer's objects are all on one level.
  Span<std::uint8_t> leans;      // Each square's maximum lean, in 255ths. Only for a `fill` with `lean_affects_pairs`.
  // A square that needs some of `refined_tests` may have a mask in `clear` for each of them, with a bit for each of the
  // square's parts where every draw passes that test.
  Span<std::uint32_t> first_clear;  // For each square, where its masks begin, or `kNoSquare`.
  Span<std::uint64_t> clear;
  std::uint16_t refined_tests = 0;
  Position origin;
  int shift = 0;  // A square is 2^shift ticks wide.
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::uint32_t levels = 1;
  float largest_radius = 0;  // A footprint that is larger than this when upright needs every test.
};

constexpr std::uint32_t kNoSquare = ~0U;

STREW_INLINE std::uint32_t square_at(const CellClassGrid& grid, Position at) {
  const auto column = static_cast<std::uint64_t>((at.x - grid.origin.x) >> grid.shift);
  const auto row = static_cast<std::uint64_t>((at.y - grid.origin.y) >> grid.shift);
  return column < grid.columns && row < grid.rows ? static_cast<std::uint32_t>(row * grid.columns + column) : kNoSquare;
}

STREW_INLINE CellClass cell_class_at(const CellClassGrid& grid, Position at) {
  if (grid.cell_classes.empty()) return {CellClass::kTestAll};
  const std::uint32_t square = square_at(grid, at);
  return square == kNoSquare ? CellClass{CellClass::breaks(Reason::kZone)} : grid.cell_classes[square];
}

STREW_INLINE CellClass cell_class_for(const CellClassGrid& grid, Position at, float upright_radius) {
  const CellClass cell_class = cell_class_at(grid, at);
  return upright_radius > grid.largest_radius && cell_class.sure_reason() != Reason::kZone
             ? CellClass{CellClass::kTestAll}
             : cell_class;
}

/// Which of its square's 8 x 8 parts a point is in, counted row by row.
STREW_HOST_DEVICE std::uint32_t part_of_square(const CellClassGrid& grid, Position at) {
  assert(grid.shift >= CellClassGrid::kPartBits);
  const auto along = [&](std::int64_t ticks) {
    return static_cast<std::uint32_t>(ticks >> (grid.shift - CellClassGrid::kPartBits)) % CellClassGrid::kPartsAcross;
  };
  return along(at.y - grid.origin.y) * CellClassGrid::kPartsAcross + along(at.x - grid.origin.x);
}

/// Drops the tests that the point's own part of its square does not need.
STREW_HOST_DEVICE CellClass narrowed(const CellClassGrid& grid, Position at, float upright_radius,
                                     CellClass cell_class) {
  if (!cell_class.needs_test(grid.refined_tests) || upright_radius > grid.largest_radius) return cell_class;
  const std::uint32_t square = square_at(grid, at);
  if (square == kNoSquare || grid.first_clear[square] == kNoSquare) return cell_class;
  const std::uint64_t* mask = &grid.clear[grid.first_clear[square]];
  const std::uint32_t part = part_of_square(grid, at);
  std::uint32_t kept = 0;
  for (std::uint32_t tests = grid.cell_classes[square].bits & grid.refined_tests; tests != 0; tests &= tests - 1)
    kept |= (tests & (0 - tests)) * static_cast<std::uint32_t>((*mask++ >> part) & 1);
  return {static_cast<std::uint16_t>(cell_class.bits & ~kept)};
}

/// An upper bound on the lean of any draw at the point.
STREW_HOST_DEVICE float lean_class_at(const CellClassGrid& grid, Position at) {
  const std::uint32_t square = grid.leans.empty() ? kNoSquare : square_at(grid, at);
  return square == kNoSquare ? 1 : static_cast<float>(grid.leans[square]) / 255;
}

STREW_HOST_DEVICE FloorClass floor_class_at(const CellClassGrid& grid, Position at, std::uint32_t level) {
  const std::uint32_t square = grid.floors.empty() ? kNoSquare : square_at(grid, at);
  if (square == kNoSquare) return {};
  if (level >= grid.levels) return {.presence = FloorClass::Presence::kAbsent, .even = true};
  return grid.floors[square * grid.levels + level];
}

}  // namespace strew::rules
