#include "kernels/cpu/buckets/cover_masks.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/backend/size_classes.hpp"

namespace strew::cpu {

/// A part is covered if its furthest point is within the radius of the furthest place where the object may be.
CoverMasks::Stamp CoverMasks::stamp_for(std::uint32_t fine_x, std::uint32_t fine_y, double radius_in_cells) {
  const auto furthest_squared = [](std::uint32_t fine) {
    std::array<double, kWidth * 8> squares{};
    for (std::size_t part = 0; part < squares.size(); ++part) {
      const double between_middles = (static_cast<double>(part) + 0.5) / 8 - kRim - (fine + 0.5) / kFine;
      const double furthest = std::abs(between_middles) + 0.5 / 8 + 0.5 / kFine;
      squares[part] = furthest * furthest;
    }
    return squares;
  };
  const auto across = furthest_squared(fine_x);
  const auto up = furthest_squared(fine_y);
  Stamp stamp{};
  for (std::size_t y = 0; y < up.size(); ++y) {
    const double room = radius_in_cells * radius_in_cells - up[y];
    for (std::size_t x = 0; room > 0 && x < across.size(); ++x) {
      stamp[y / 8][x / 8] |= std::uint64_t{across[x] < room} << (y % 8 * 8 + x % 8);
    }
  }
  stamp[kRim][kRim] = kCovered;  // The object's own cell has no slot left.
  return stamp;
}

CoverMasks::CoverMasks(const rules::Layer& layer, std::size_t planes)
    : fine_per_tick_(kFine / static_cast<double>(layer.slots.cell)),
      max_lean_(layer.extremes.max_lean),
      lean_levels_(layer.extremes.lean_affects_pairs && max_lean_ > 0 && layer.slots.blocks.size > 4 ? 6 : 1),
      masks_(planes * kStride * kStride) {
  for (std::uint32_t level = 1; level <= lean_levels_; ++level) {
    const float radius =
        sure_conflict_distance(layer, max_lean_ * static_cast<float>(level) / static_cast<float>(lean_levels_));
    const double radius_in_ticks = static_cast<double>(radius) * rules::kTicksPerUnit - 4;
    const double radius_in_cells = std::max(radius_in_ticks, 0.0) / static_cast<double>(layer.slots.cell);
    for (std::uint32_t i = 0; i < kFine * kFine; ++i)
      stamps_.push_back(stamp_for(i % kFine, i / kFine, radius_in_cells));
  }
}

void CoverMasks::cover(std::size_t plane, rules::Position offset, float lean) {
  const auto [x, y] = fine_place(offset);
  assert(std::max(x, y) < kFine * rules::kBlockCells);
  const auto levels = static_cast<float>(lean_levels_);
  const auto level = lean_levels_ > 1 ? static_cast<std::size_t>(std::min(lean / max_lean_ * levels, levels - 1)) : 0;
  const Stamp& stamp = stamps_[(level * kFine + y % kFine) * kFine + x % kFine];
  std::uint64_t* corner = &masks_[(plane * kStride + y / kFine) * kStride + x / kFine];
  for (std::size_t row = 0; row < kWidth; ++row) {
    std::uint64_t* __restrict cells = corner + row * kStride;
    const std::array<std::uint64_t, kWidth> parts = stamp[row];
    for (std::size_t column = 0; column < kWidth; ++column) cells[column] |= parts[column];
  }
}

void CoverMasks::cover_own_cell(std::size_t plane, rules::Position offset) {
  const auto [x, y] = fine_place(offset);
  of_plane(plane)[y / kFine * kStride + x / kFine] = kCovered;
}

}  // namespace strew::cpu
