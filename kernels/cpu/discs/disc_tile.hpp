// One cell block of a `fill` whose objects all keep about one distance, with a halo, through all its rounds.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/boxes.hpp"
#include "kernels/rules/layer.hpp"

namespace strew::cpu {

/// A thread's scratch memory. A cell holds one object at most, so all its arrays go by cell, row by row.
struct DiscTile {
  /// Objects crowd each other across no more cells than this. The arrays have so many more on every side.
  static constexpr std::int32_t kReach = 2;

  /// Coordinates count in 2^-12 of a cell from the arrays' corner, up to 2^24.
  static constexpr int kStepBits = 12;
  static constexpr std::int64_t kWidestHalo = 1900;

  /// What the hints say of a cell.
  static constexpr std::uint8_t kViable = 1;    // Some draw may pass the screen.
  static constexpr std::uint8_t kDoubtful = 2;  // Some draw may fail it.

  /// The cells of one block that the tile holds.
  struct Share {
    const rules::CellBlock* block = nullptr;
    Box cells;                        // In the block's columns and rows.
    rules::Vec<std::int32_t> corner;  // The tile's column and row of the block's first.
    std::span<std::uint16_t> open{};  // Each as its bits of the slot's id: row, then column. Ascending.
  };

  struct QuantizedCandidate {
    std::uint32_t x_and_priority = 0;  // Eight bits of the latter.
    std::uint32_t y = 0;

    std::uint32_t x() const { return x_and_priority >> 8; }
    std::uint32_t priority() const { return x_and_priority % rules::kPriorities; }
  };

  /// Empties it, to hold those of the blocks' cells that are in `cells`, a box of the world's. The blocks ascend.
  void reset(const rules::Layer& own_layer, const Box& cells, std::span<const std::uint32_t> blocks);

  /// Runs all rounds as if nothing lay outside.
  void run();

  std::size_t index_of(const Share& share, std::int64_t column, std::int64_t row) const {
    return static_cast<std::size_t>(share.corner.y + row) * stride + static_cast<std::size_t>(share.corner.x + column);
  }

  /// By the shared rules: the screen, and if it is a `close_call`, the neighbours too.
  bool is_legal(QuantizedCandidate at, std::uint32_t attempt, bool close_call) const;

  const rules::Layer* layer = nullptr;
  std::vector<Share> shares;  // In order of slot.
  std::uint32_t stride = 0;
  float conflict_squared = 0;  // In steps, with all rounding allowed for.
  float clear_squared = 0;

  std::vector<float> xs;  // Of the cell's object, or far from all draws.
  std::vector<float> ys;
  std::vector<std::uint16_t> marks;   // The attempt that placed it plus one, or 0.
  std::vector<std::uint64_t> covers;  // A bit for each of its 8 x 8 parts that is surely crowded, a byte to a column.
  std::vector<std::uint8_t> cell_classes;
  std::vector<QuantizedCandidate> candidates;
  std::vector<QuantizedCandidate> sorted;

 private:
  void read_cell_classes(const Box& cells);
  void open_cells();
  rules::Slot slot_in(std::uint32_t cell) const;

  std::vector<std::uint16_t> open_;
};

/// True for a layer whose tiles can be these.
bool fills_with_discs(const rules::Layer& layer);

}  // namespace strew::cpu
