#include "kernels/cpu/cover_masks.hpp"

#include <algorithm>
#include <cmath>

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
  stamp[kRim][kRim] = kCovered;  // Its slot is taken.
  return stamp;
}

CoverMasks::CoverMasks(const rules::Layer& layer)
    : fine_per_tick_(kFine / static_cast<double>(layer.slots.cell)),
      masks_(std::size_t{layer.slots.blocks.size} * kStride * kStride) {
  const double radius_in_ticks = static_cast<double>(rules::surely_crowded_within(layer)) * rules::kTicksPerUnit - 4;
  const double radius_in_cells = std::max(radius_in_ticks, 0.0) / static_cast<double>(layer.slots.cell);
  for (std::uint32_t i = 0; i < kFine * kFine; ++i) stamps_.push_back(stamp_for(i % kFine, i / kFine, radius_in_cells));
}

void CoverMasks::cover(std::uint32_t block, std::span<const Place> places) {
  std::uint64_t* masks = &masks_[std::size_t{block} * kStride * kStride];
  for (const Place place : places) {
    const Stamp& stamp = stamps_[place.stamp];
    for (std::size_t row = 0; row < kWidth; ++row) {
      std::uint64_t* __restrict cells = masks + place.corner + row * kStride;
      const std::array<std::uint64_t, kWidth> parts = stamp[row];
      for (std::size_t column = 0; column < kWidth; ++column) cells[column] |= parts[column];
    }
  }
}

}  // namespace strew::cpu
