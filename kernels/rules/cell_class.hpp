// What is known of each square of ground before a candidate lands in it. Hints spare most candidates the exact tests,
// and never change an answer.
#pragma once

#include <cstring>

#include "kernels/geometry/position.hpp"
#include "kernels/rules/reason.hpp"

namespace strew::rules {

struct CellClass {
  static constexpr std::uint32_t kTestBits = 12;
  static constexpr std::uint16_t kTestZone = 1;
  /// Without it, and short of a sure `kZone`, a draw finds a floor. Under a sure `kNoGround` it finds none.
  static constexpr std::uint16_t kTestFloor = 2;
  static constexpr std::uint16_t kTestGround = 4;  // Edges, no-go parts, gaps, ceilings and walls.
  static constexpr std::uint16_t kTestLimits = 8;  // Slope and altitude.
  static constexpr std::uint16_t kTestMask = 16;
  static constexpr std::uint16_t kTestContext = 32;
  static constexpr std::uint32_t kFirstProximityBit = 6;
  static constexpr std::uint16_t kTestAll = (1U << kTestBits) - 1;

  /// Low bits: the rules that need a closer look. High bits: the reason that holds if those are kept.
  std::uint16_t bits = 0;

  /// The bit of one of the screen's proximities. Late ones share the last.
  static STREW_HOST_DEVICE std::uint16_t proximity_test(std::uint32_t rule) {
    return static_cast<std::uint16_t>(1U << min(kFirstProximityBit + rule, kTestBits - 1));
  }
  static STREW_HOST_DEVICE std::uint16_t breaks(Reason reason) {
    return static_cast<std::uint16_t>(static_cast<std::uint32_t>(reason) << kTestBits);
  }
  STREW_HOST_DEVICE Reason sure_reason() const { return static_cast<Reason>(bits >> kTestBits); }
  STREW_HOST_DEVICE bool needs_test(std::uint16_t rules) const { return (bits & rules) != 0; }
};

static_assert(static_cast<std::uint32_t>(Reason::kCollision) < 1U << (16 - CellClass::kTestBits));

/// The height of a floor as the broad phase compares it: to within the layer's `Levels::error`, or NaN. Its lowest bit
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

  float height = 0;  // These two where it is present: all over the square, and at one rough height.
  std::uint16_t surface = 0;
  Presence presence = Presence::kUnknown;
  bool even = false;  // A body on it is on the same level as any in reach that has the same level number.
};

/// Hints over all that a layer draws from.
struct CellClassGrid {
  static constexpr int kPartBits = 3;
  static constexpr std::uint32_t kPartsAcross = 1U << kPartBits;

  Span<CellClass> cell_classes;  // Empty: always look.
  Span<FloorClass> floors;       // `levels` for each square. Empty where the layer's objects are all on one level.
  Span<std::uint8_t> leans;      // For each square, the most in 255ths. Only for a `fill` whose leans crowd.
  // A square that leaves rules of `refined_tests` open may have a mask for each, with a bit for each of its parts where
  // every draw keeps that rule.
  Span<std::uint32_t> first_clear;  // For each square, where its masks begin, or `kNoSquare`.
  Span<std::uint64_t> clear;
  std::uint16_t refined_tests = 0;
  Position origin;
  int shift = 0;  // A square is 2^shift ticks wide.
  std::uint32_t columns = 0;
  std::uint32_t rows = 0;
  std::uint32_t levels = 1;
  float largest_radius = 0;  // Footprints that are larger when upright are always looked at.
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

/// The parts of a square count by rows.
STREW_HOST_DEVICE std::uint32_t part_of_square(const CellClassGrid& grid, Position at) {
  const auto along = [&](std::int64_t ticks) {
    return static_cast<std::uint32_t>(ticks >> (grid.shift - CellClassGrid::kPartBits)) % CellClassGrid::kPartsAcross;
  };
  return along(at.y - grid.origin.y) * CellClassGrid::kPartsAcross + along(at.x - grid.origin.x);
}

/// Drops the looks that the point's own part of its square does not need.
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

/// No draw at the point leans more.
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
