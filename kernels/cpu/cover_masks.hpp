#pragma once

#include <array>
#include <vector>

#include "kernels/page_buffer.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// For each cell of a `fill` layer, which of its 8 x 8 parts are surely crowded. Most candidates die on one bit, and a
/// cell that is wholly covered stops drawing.
class CoverMasks {
 public:
  static constexpr std::uint64_t kCovered = ~std::uint64_t{0};
  static constexpr std::uint32_t kRim = 2;  // An object covers parts of cells up to this far from its own.
  static constexpr std::uint32_t kStride = rules::kBlockCells + 2 * kRim;

  explicit CoverMasks(const rules::Layer& layer);

  /// The mask of the block's first cell. Rows are `kStride` apart.
  std::uint64_t* of_block(std::uint32_t block) {
    return &masks_[(std::size_t{block} * kStride + kRim) * kStride + kRim];
  }

  /// The bit for the position that these words give in a cell.
  static std::uint32_t part_of(std::uint32_t x_word, std::uint32_t y_word) {
    return (y_word >> 29) * 8 + (x_word >> 29);
  }

  /// Where an object's stamp goes in its block, and which stamp it takes.
  struct Place {
    std::uint16_t corner = 0;
    std::uint16_t stamp = 0;
  };

  /// `offset` is in ticks from the block's origin.
  Place locate(rules::Position offset) const {
    const auto fine = [&](std::int64_t ticks) {
      return static_cast<std::uint32_t>(static_cast<std::int32_t>((static_cast<double>(ticks) + 0.5) * fine_per_tick_));
    };
    const std::uint32_t x = fine(offset.x);
    const std::uint32_t y = fine(offset.y);
    return {static_cast<std::uint16_t>(y / kFine * kStride + x / kFine),
            static_cast<std::uint16_t>(y % kFine * kFine + x % kFine)};
  }

  void cover(std::uint32_t block, std::span<const Place> places);

 private:
  static constexpr std::size_t kWidth = 2 * kRim + 1;
  static constexpr std::uint32_t kFine = 16;  // An object's place in its cell is known to one part in this many.

  /// What one object covers of the cells about its own.
  using Stamp = std::array<std::array<std::uint64_t, kWidth>, kWidth>;

  static Stamp stamp_for(std::uint32_t fine_x, std::uint32_t fine_y, double radius_in_cells);

  double fine_per_tick_;
  std::vector<Stamp> stamps_;
  PageBuffer<std::uint64_t> masks_;
};

}  // namespace strew::cpu
