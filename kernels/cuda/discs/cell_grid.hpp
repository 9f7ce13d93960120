// The background grid of the disc fast path.
#pragma once

#include "kernels/cuda/common/conflict_resolver.hpp"

namespace strew::cuda {

/// A cell's column and row, from the corner of the layer's blocks.
using Cell = rules::Vec<std::int32_t>;

/// A block of threads works on a tile of cells, and a word of bits stands for one of its rows.
constexpr int kTileCells = 32;
constexpr int kTilesAlongBlock = rules::kBlockCells / kTileCells;
constexpr int kTilesInBlock = kTilesAlongBlock * kTilesAlongBlock;

/// A cell's neighbours are the others of the 5 x 5 about it, row by row.
constexpr int kHalo = 2;
constexpr int kNeighbours = 24;
constexpr int kPaddedCells = kTileCells + 2 * kHalo;

/// The longest reach, in cells. Of the neighbours two away, only those on a draw's own side can reach it, so a draw
/// meets 4 x 4 cells.
constexpr double kLongestReach = 1.49;
constexpr int kCellsMet = 4;

STREW_HOST_DEVICE Cell neighbour(int i) {
  const int place = i < kNeighbours / 2 ? i : i + 1;
  return {place % 5 - kHalo, place / 5 - kHalo};
}

/// From one cell to another, in an array of a tile and its halo.
STREW_HOST_DEVICE int step_to(Cell offset) { return offset.y * kPaddedCells + offset.x; }

/// The quantized position of a cell's object within the cell: the top bits of its draw's words, y over x. Read as a
/// position, `kNoPosition` is 8 cells away.
constexpr int kPositionBits = 13;
constexpr std::uint32_t kNoPosition = ~0U;

STREW_HOST_DEVICE std::uint32_t position_in_cell(rules::Words words) {
  return ((words.c >> (32 - kPositionBits)) << 16) | (words.b >> (32 - kPositionBits));
}

/// A bit for each cell in one row of a tile.
struct alignas(8) CellRow {
  std::uint32_t live = 0;      // The cell has a slot, and some draw of it may pass the static constraints.
  std::uint32_t doubtful = 0;  // The cell is live, and some draw may fail them.
};

struct CellGrid {
  static constexpr std::uint32_t kNoBlock = ~0U;

  rules::Layer layer;
  const Cell* corners;             // The first cell of each block.
  const std::uint32_t* block_map;  // The block at each place, with a rim of places that have none.
  std::int32_t map_stride;
  std::uint32_t* positions;  // Points at cell (0, 0), and has an empty rim too.
  std::int64_t position_stride;
  CellRow* rows;  // Tile by tile.

  /// Pivots conflict if their squared distance in cells is below `pair_square`. Within `doubt` of it, the pair is a
  /// close call.
  float pair_square;
  float doubt;

  STREW_HOST_DEVICE std::uint32_t tiles() const { return layer.slots.blocks.size * kTilesInBlock; }

#ifdef __CUDACC__
  static __device__ Cell corner_in_block(std::uint32_t tile) {
    const auto in_block = static_cast<std::int32_t>(tile % kTilesInBlock);
    return Cell{in_block % kTilesAlongBlock, in_block / kTilesAlongBlock} * kTileCells;
  }

  __device__ Cell corner_of_tile(std::uint32_t tile) const {
    return corners[tile / kTilesInBlock] + corner_in_block(tile);
  }

  __device__ CellRow* rows_of(std::uint32_t tile) const { return rows + std::size_t{tile} * kTileCells; }

  __device__ std::uint32_t& position(Cell cell) const { return positions[cell.y * position_stride + cell.x]; }

  __device__ std::uint32_t block_at(Cell cell) const {
    return block_map[((cell.y >> rules::kCellCoordinateBits) + 1) * map_stride +
                     (cell.x >> rules::kCellCoordinateBits) + 1];
  }

  static __device__ bool has_slot(const rules::CellBlock& block, Cell cell) {
    const auto at = rules::convert<std::uint32_t>(cell);
    return at.x % rules::kBlockCells - block.first_column < block.columns &&
           at.y % rules::kBlockCells - block.first_row < block.rows;
  }

  __device__ rules::Slot slot_of(const rules::CellBlock& block, Cell cell) const {
    const auto at = rules::convert<std::uint32_t>(cell);
    return rules::cell_slot(layer.slots, block, at.x % rules::kBlockCells, at.y % rules::kBlockCells, 0);
  }

  __device__ rules::Slot slot_of(Cell cell) const {
    assert(block_at(cell) != kNoBlock);
    return slot_of(layer.slots.blocks[block_at(cell)], cell);
  }

  __device__ Cell cell_of(std::uint32_t slot) const {
    const std::uint32_t index = rules::block_of(layer.slots, slot);
    const rules::CellBlock& block = layer.slots.blocks[index];
    const std::uint32_t place = slot - block.first_slot;
    return corners[index] + rules::convert<std::int32_t>(Steps{block.first_column + place % block.columns,
                                                               block.first_row + place / block.columns});
  }

  __device__ rules::Words words_of(const rules::Slot& slot, std::uint32_t attempt) const {
    return rules::random_words(layer.slots.key, rules::Stream::kPose, slot.id, attempt);
  }

  __device__ QuickVerdict verdict(const rules::Slot& slot, rules::Words words) const {
    return quick_verdict(layer,
                         rules::candidate_from(layer.slots, slot, rules::traits_of(layer.slots, slot), words, 0));
  }
#endif
};

}  // namespace strew::cuda
