// The later rounds of the disc fast path. Nearly all their candidates are rejected by one bit of a coverage mask.
#pragma once

#include "kernels/cuda/discs/cell_grid.hpp"

namespace strew::cuda {

class LaterRounds {
 public:
  static constexpr std::uint32_t kMaxAttempts = 32;

  LaterRounds(const LayerHandles& handles, const CellGrid& grid);

  /// Lists the candidates over some attempts that do not surely conflict with anything placed.
  void draw_candidates_async(const CandidateListsView& lists, std::uint32_t first, std::uint32_t attempts) const;

  /// Decides the close calls among the doubtful candidates, of which there are `count`.
  void withdraw_conflicting(const CandidateListsView& lists, std::uint32_t count) const;

  /// Writes the accepted candidates' positions into the grid.
  void add_accepted_async(ResultsView results, const CandidateListsView& lists, std::uint32_t expected) const;

 private:
  LayerHandles handles_;
  CellGrid grid_;
  DeviceBuffer<std::uint64_t> stamps_;
};

}  // namespace strew::cuda
