// Coverage masks for the bucket engine's `fill` rounds.
#pragma once

#include <array>
#include <vector>

#include "kernels/core/page_buffer.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// For each cell of a `fill` layer, a bit for each of its 8 x 8 parts where any pivot surely conflicts. Most candidates
/// are rejected by one bit, and a cell that is wholly covered stops drawing.
class CoverMasks {
 public:
  static constexpr std::uint64_t kCovered = ~std::uint64_t{0};
  static constexpr std::uint32_t kRim = 2;  // An object covers parts of cells up to this far from its own.
  static constexpr std::uint32_t kStride = rules::kBlockCells + 2 * kRim;

  /// A plane is the cells of one block on one level.
  CoverMasks(const rules::Layer& layer, std::size_t planes);

  /// The mask of the plane's first cell. Rows are `kStride` apart.
  std::uint64_t* of_plane(std::size_t plane) { return &masks_[(plane * kStride + kRim) * kStride + kRim]; }

  /// The bit for the position that these words give in a cell.
  static std::uint32_t part_of(std::uint32_t x_word, std::uint32_t y_word) {
    return (y_word >> 29) * 8 + (x_word >> 29);
  }

  /// Marks what an object covers that is `offset` ticks from its block's origin. Nothing in its reach leans more than
  /// `lean`.
  void cover(std::size_t plane, rules::Position offset, float lean);

  /// Marks only the object's own cell, for an object that is not known to conflict with its neighbours.
  void cover_own_cell(std::size_t plane, rules::Position offset);

 private:
  static constexpr std::size_t kWidth = 2 * kRim + 1;
  static constexpr std::uint32_t kFine = 16;  // An object's place in its cell is known to one part in this many.

  /// What one object covers of the cells about its own.
  using Stamp = std::array<std::array<std::uint64_t, kWidth>, kWidth>;

  /// An offset from the block's origin, in parts of which a cell has `kFine` across.
  rules::Vec<std::uint32_t> fine_place(rules::Position offset) const {
    assert(offset.x >= 0 && offset.y >= 0);
    const auto fine = [&](std::int64_t ticks) {
      return static_cast<std::uint32_t>(static_cast<std::int32_t>((static_cast<double>(ticks) + 0.5) * fine_per_tick_));
    };
    return {fine(offset.x), fine(offset.y)};
  }

  static Stamp stamp_for(std::uint32_t fine_x, std::uint32_t fine_y, double radius_in_cells);

  double fine_per_tick_;
  float max_lean_;
  std::uint32_t lean_levels_;
  std::vector<Stamp> stamps_;  // By level of lean, and then by place.
  PageBuffer<std::uint64_t> masks_;
};

}  // namespace strew::cpu
