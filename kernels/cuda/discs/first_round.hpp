// The first round of a `fill` on a grid of cells. Every cell contends in it, so it is settled on bits, 32 cells at
// once.
#pragma once

#include "kernels/cuda/discs/cell_grid.hpp"

namespace strew::cuda {

class FirstRound {
 public:
  /// One bit for each of 32 cells in a row. Both words are read and written together.
  struct alignas(8) Decisions {
    std::uint32_t undecided = 0;
    std::uint32_t accepted = 0;
  };

  struct View {
    Decisions* decisions;  // Points at cell (0, 0), and has an empty rim.
    std::int64_t stride;
    std::uint32_t* blocked;  // For each row of each tile, and each neighbour: the cells that it blocks.
  };

  /// `size` is in cells.
  FirstRound(const LayerHandles& handles, const CellGrid& grid, Cell size);

  /// Draws for every cell, and finds its blockers. It enters only the draws that have a close call. Those that the
  /// hints leave in doubt are listed as such, and do not contend yet.
  void link_async(const CandidateListsView& lists) const;

  /// Finds the blockers of these draws again, by the rule.
  void relink_async(rules::Span<CandidateId> close_calls) const;

  /// Lets the entered draws contend too. There are at most `max_count`.
  void admit_async(const CandidateListsView& lists, std::uint32_t max_count) const;

  /// Decides most of what is undecided, and sets `counts->open` if any is left.
  void settle_async(BatchCounts* counts) const;

  /// Writes the winners' marks and spots, and counts them as placed.
  void place_async(BatchCounts* counts) const;

 private:
  LayerHandles handles_;
  CellGrid grid_;
  DeviceBuffer<Decisions> decisions_;
  DeviceBuffer<std::uint32_t> blocked_;
  View view_;
};

}  // namespace strew::cuda
