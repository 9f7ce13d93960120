// The first round of the disc fast path. Every cell has a candidate in it, so the maximal independent set is found on
// bit masks, 32 cells at once.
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

  /// Draws for every cell, and finds its blockers. The passed list receives only the candidates that have a close call.
  /// Candidates that need the exact static tests go to the doubtful list, and do not compete yet.
  void link_async(const CandidateListsView& lists) const;

  /// Finds the blockers of the close calls again, by the narrow phase.
  void relink_async(rules::Span<CandidateId> close_calls) const;

  /// Lets the candidates of the passed list compete too. There are at most `max_count`.
  void admit_async(const CandidateListsView& lists, std::uint32_t max_count) const;

  /// Decides most of what is undecided, and sets `counts->open` if any is left.
  void settle_async(BatchCounts* counts) const;

  /// Writes the marks and positions of the accepted candidates, and counts them as placed.
  void place_async(BatchCounts* counts) const;

 private:
  LayerHandles handles_;
  CellGrid grid_;
  DeviceBuffer<Decisions> decisions_;
  DeviceBuffer<std::uint32_t> blocked_;
  View view_;
};

}  // namespace strew::cuda
