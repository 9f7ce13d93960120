// The later rounds of a `fill` on a grid of cells. Nearly all their draws die on one bit of a mask of covered ground.
#pragma once

#include "kernels/cuda/discs/cell_grid.hpp"

namespace strew::cuda {

class LaterRounds {
 public:
  static constexpr std::uint32_t kMaxAttempts = 32;

  LaterRounds(const Setting& setting, const CellGrid& grid);

  /// Lists the draws over some attempts that nothing placed crowds.
  void propose_async(const EntriesView& entries, std::uint32_t first, std::uint32_t attempts) const;

  /// Decides the close calls among the doubtful draws, of which there are at most `most`.
  void withdraw_crowded_async(const EntriesView& entries, std::uint32_t most) const;

  /// Writes the winners' spots.
  void add_winners_async(ResultsView results, const EntriesView& entries, std::uint32_t expected) const;

 private:
  Setting setting_;
  CellGrid grid_;
  DeviceBuffer<std::uint64_t> stamps_;
};

}  // namespace strew::cuda
