// One tile of the disc engine: a cell block with its halo, through all its rounds.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// A thread's scratch memory. A cell holds one object at most, so all the arrays go by cell, row by row.
struct DiscTile {
  /// Objects conflict across no more cells than this. The arrays have so many more cells on every side.
  static constexpr std::int32_t kReach = 2;

  /// Coordinates count in 2^-12 of a cell from the arrays' corner, up to 2^24.
  static constexpr int kStepBits = 12;
  static constexpr std::int64_t kWidestHalo = 1900;

  /// Bits of `cell_classes`.
  static constexpr std::uint8_t kViable = 1;    // Some draw in the cell may pass the static constraints.
  static constexpr std::uint8_t kDoubtful = 2;  // Some draw in the cell may fail the static constraints.

  /// The cells of one block that the tile holds.
  struct Share {
    const rules::CellBlock* block = nullptr;
    Box cells;                        // In the block's columns and rows.
    rules::Vec<std::int32_t> corner;  // The tile's column and row of the block's first cell.
    std::span<std::uint16_t> open{};  // The open cells, ascending, as their bits of the slot's id: row, then column.
  };

  /// A candidate's position in steps, and its priority.
  struct QuantizedCandidate {
    std::uint32_t x_and_priority = 0;  // The priority is in the low eight bits.
    std::uint32_t y = 0;

    std::uint32_t x() const { return x_and_priority >> 8; }
    std::uint32_t priority() const { return x_and_priority % rules::kPriorities; }
  };

  /// Empties the tile, to hold the cells of `blocks` that are in `cells`, a box of the world's cells. `blocks` ascend.
  void reset(const rules::Layer& own_layer, const Box& cells, std::span<const std::uint32_t> blocks);

  /// Runs all rounds as if nothing lay outside.
  void run();

  std::size_t index_of(const Share& share, std::int64_t column, std::int64_t row) const {
    return static_cast<std::size_t>(share.corner.y + row) * stride + static_cast<std::size_t>(share.corner.x + column);
  }

  /// The exact tests: the static constraints, and for a `close_call` the narrow phase against the neighbours too.
  bool is_legal(QuantizedCandidate at, std::uint32_t attempt, bool close_call) const;

  const rules::Layer* layer = nullptr;
  std::vector<Share> shares;  // In order of slot.
  std::uint32_t stride = 0;
  float conflict_squared = 0;  // Pivots at a smaller squared distance in steps surely conflict, whatever the rounding.
  float clear_squared = 0;     // Pivots at a larger one surely do not.

  std::vector<float> xs;  // The position of each cell's object. An empty cell's x is far from all draws.
  std::vector<float> ys;
  std::vector<std::uint16_t> marks;  // The attempt that placed the cell's object plus one, or 0.
  // Coverage masks: a bit for each of a cell's 8 x 8 parts where any pivot surely conflicts, a byte to a column.
  std::vector<std::uint64_t> covers;
  std::vector<std::uint8_t> cell_classes;
  std::vector<QuantizedCandidate> candidates;
  std::vector<QuantizedCandidate> sorted;

 private:
  void read_cell_classes(const Box& cells);
  void open_cells();
  rules::Slot slot_in(std::uint32_t cell) const;

  std::vector<std::uint16_t> open_;
};

/// True if the disc engine can take the layer: a `fill` on one level whose objects all keep about one distance.
bool fills_with_discs(const rules::Layer& layer);

}  // namespace strew::cpu
