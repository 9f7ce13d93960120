#pragma once

#include "kernels/cpu/cover_masks.hpp"
#include "kernels/cpu/layer_state.hpp"
#include "kernels/cpu/random_batch.hpp"

namespace strew::cpu {

/// Rounds for a `fill` layer whose tiles are its cell blocks. Each tile draws for its own cells, so nothing is binned.
class FillRounds {
 public:
  explicit FillRounds(LayerState& state);

  std::uint32_t open_slots() const;
  std::uint32_t run(std::uint32_t attempt);

 private:
  static constexpr std::size_t kCellsPerBlock = std::size_t{rules::kBlockCells} * rules::kBlockCells;

  /// A cell is named by its bits of the slot's id: row, then column.
  using Cell = std::uint16_t;

  struct Scratch {
    RandomBatch batch;
    std::array<rules::Words, kCellsPerBlock + 1> words;  // These three: the draws that the masks let through.
    std::array<Cell, kCellsPerBlock + 1> cells;
    std::array<Spot, kCellsPerBlock> spots;
    std::vector<CoverMasks::Place> newly_placed;
  };

  struct Source;

  void open_block(std::uint32_t block);
  void retire_covered(std::uint32_t block);
  std::size_t draw_uncovered(std::uint32_t block, std::uint32_t attempt, Scratch& scratch);
  std::uint32_t pass_over(std::uint32_t block, std::uint32_t attempt);

  LayerState* state_;
  CrowdingTest strict_;
  CoverMasks masks_;
  PageBuffer<Cell> open_;  // `kCellsPerBlock` for each block.
  std::vector<std::uint32_t> open_counts_;
  PerThread<Scratch> scratch_;
};

}  // namespace strew::cpu
