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
    std::uint32_t* blocked;   // For each row of each tile, and each neighbour: the cells that it blocks.
    std::uint32_t* untested;  // For each row of each tile: the undecided cells that await the exact static tests.
  };

  /// `size` is in cells.
  FirstRound(const LayerHandles& handles, const CellGrid& grid, Cell size);

  /// Draws for every cell, and finds its blockers. The passed list receives the cells that have close calls, each with
  /// a bit for each such neighbour in place of an attempt. The doubtful cells are counted, but not listed.
  void link_async(const CandidateListsView& lists) const;

  /// Decides the close calls of the `count` listed cells by the narrow phase.
  void relink(const CandidateListsView& lists, std::uint32_t count) const;

  /// Puts as many untested candidates to the static constraints as the lists hold, and rejects those that fail. With
  /// `lazily`, it takes only those that nothing else keeps from being accepted. The lists must be empty, and at most
  /// `max_count` candidates untested.
  void test_async(const CandidateLists& lists, std::uint32_t max_count, bool lazily) const;

  /// Decides most of what does not wait for a test, and sets `counts->open` if anything is left undecided. With
  /// `briefly`, it leaves what waits on another block of cells too.
  void settle_async(BatchCounts* counts, bool briefly) const;

  /// Writes the marks and positions of the accepted candidates, and counts them as placed.
  void place_async(BatchCounts* counts) const;

 private:
  LayerHandles handles_;
  CellGrid grid_;
  DeviceBuffer<Decisions> decisions_;
  DeviceBuffer<std::uint32_t> words_;  // `View::blocked`, and then `View::untested`.
  View view_;
};

}  // namespace strew::cuda
