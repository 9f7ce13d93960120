// The later rounds of a `fill` on a grid of cells. Nearly all their draws die on one bit of a mask of covered ground.
#pragma once

#include "kernels/cuda/discs/cell_grid.hpp"

namespace strew::cuda {

class LaterRounds {
 public:
  static constexpr std::uint32_t kMaxAttempts = 32;

  LaterRounds(const LayerHandles& handles, const CellGrid& grid);

  /// Lists the draws over some attempts that nothing placed crowds.
  void draw_candidates_async(const CandidateListsView& lists, std::uint32_t first, std::uint32_t attempts) const;

  /// Decides the close calls among the doubtful draws, of which there are at most `max_count`.
  void withdraw_conflicting_async(const CandidateListsView& lists, std::uint32_t max_count) const;

  /// Writes the winners' spots.
  void add_winners_async(ResultsView results, const CandidateListsView& lists, std::uint32_t expected) const;

 private:
  LayerHandles handles_;
  CellGrid grid_;
  DeviceBuffer<std::uint64_t> stamps_;
};

}  // namespace strew::cuda
