// The bucket engine's rounds for a `fill`.
#pragma once

#include "kernels/cpu/buckets/cover_masks.hpp"
#include "kernels/cpu/buckets/layer_state.hpp"
#include "kernels/cpu/buckets/quantized_batch.hpp"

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
    RandomBatch words;
    QuantizedBatch located;
    // `slots`, `candidates` and `priorities` are of the draws that the coverage masks let through.
    std::vector<std::uint32_t> slots;
    std::vector<QuantizedCandidate> candidates;
    std::vector<std::uint8_t> priorities;
  };

  Cell* cells_of(std::size_t plane) { return &open_[plane * kCellsPerBlock]; }
  void open_block(std::uint32_t block);
  void retire_covered(std::size_t plane);
  void list_uncovered(std::uint32_t block, std::uint32_t level, std::uint32_t attempt, Scratch& scratch);
  void locate(std::uint32_t block, std::uint32_t attempt, Scratch& scratch);
  void cover(std::uint32_t block, std::uint32_t slot, rules::Position at);
  std::uint32_t pass_over(std::uint32_t block, std::uint32_t attempt);

  LayerState* state_;
  PairTest strict_;
  std::uint32_t levels_;
  std::vector<std::uint32_t> open_counts_;  // By *plane*, the cells of one block on one level: by block, then by level.
  CoverMasks masks_;
  PageBuffer<Cell> open_;  // `kCellsPerBlock` for each plane.
  PerThread<Scratch> scratch_;
};

}  // namespace strew::cpu
