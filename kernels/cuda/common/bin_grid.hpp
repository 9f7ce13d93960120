// The uniform grid that the conflict resolver sorts candidates into, and that placed objects spill into.
#pragma once

#include <bit>

#include "kernels/cuda/common/quantizer.hpp"

namespace strew::cuda {

/// Square bins, row by row. A *dense* grid has a number for each bin of the quantizer's bounds. A *hashed* grid wraps
/// its rows about a table, so it suits clumps and thin zones. It also holds several size tiers, each with bins four
/// times as wide as the last.
struct BinGrid {
  std::uint32_t per_step = 0;  // Bins of tier 0 to a step, in parts of 2^32.
  Steps last;                  // The last column and row of tier 0.
  std::uint32_t stride = 0;
  std::uint32_t mask = ~0U;
  std::uint32_t count = 0;

  /// No more than `max_bins` bins, none narrower than `min_side` steps.
  static BinGrid dense(Steps extent, double min_side, std::uint32_t max_bins) {
    const auto steps = rules::convert<double>(extent);
    for (double side = std::max(min_side, std::sqrt(steps.x * steps.y / max_bins));; side *= 1.05) {
      BinGrid grid = with_side(extent, side);
      grid.stride = grid.last.x + 1;
      const std::uint64_t count = std::uint64_t{grid.stride} * (grid.last.y + 1);
      grid.count = static_cast<std::uint32_t>(count);
      if (count <= max_bins) return grid;
    }
  }

  /// Rows that start a golden ratio of the table apart spread evenly over it.
  static BinGrid hashed(Steps extent, double side, std::uint32_t max_bins) {
    BinGrid grid = with_side(extent, side);
    grid.count = std::bit_floor(max_bins);
    grid.mask = grid.count - 1;
    grid.stride = static_cast<std::uint32_t>(0.6180339887498949 * grid.count) | 1U;
    return grid;
  }

#ifdef __CUDACC__
  __device__ std::uint32_t bin_of(Steps at, std::uint32_t tier) const {
    return number_of(along(at.x, tier), along(at.y, tier), tier);
  }

  /// True if `test(first, end)` accepts a run of bins. It is offered each of the tier's bins within `reach` steps of
  /// `at`, and some perhaps twice.
  template <typename Test>
  __device__ bool any_run(Steps at, std::uint32_t reach, std::uint32_t tier, Test test) const {
    const std::uint32_t column = along(at.x - min(at.x, reach), tier);
    const std::uint32_t width = min(min(along(at.x + reach, tier), last.x) + 1 - column, count);
    const std::uint32_t last_row = min(along(at.y + reach, tier), last.y);
    std::uint32_t row = along(at.y - min(at.y, reach), tier);
    // A row that runs off the end of the table goes on at its start.
    for (std::uint32_t done = 0; row <= last_row;) {
      const std::uint32_t first = number_of(column + done, row, tier);
      const std::uint32_t end = min(first + width - done, count);
      if (test(first, end)) return true;
      done += end - first;
      if (done == width) {
        done = 0;
        ++row;
      }
    }
    return false;
  }

  __device__ std::uint32_t along(std::uint32_t steps, std::uint32_t tier) const {
    return __umulhi(steps, per_step) >> (2 * tier);
  }

  __device__ std::uint32_t number_of(std::uint32_t column, std::uint32_t row, std::uint32_t tier) const {
    return (row * stride + column + tier * 0x85EBCA6BU) & mask;
  }
#endif

  static BinGrid with_side(Steps extent, double side) {
    assert(side > 1);
    const auto per_step = static_cast<std::uint32_t>(0x1p32 / side);
    const auto along = [&](std::uint64_t steps) { return rules::high_word(steps * per_step); };
    return {.per_step = per_step, .last = {along(extent.x), along(extent.y)}};
  }
};

}  // namespace strew::cuda
