#pragma once

#include "kernels/cpu/layer_state.hpp"
#include "kernels/engine.hpp"

namespace strew::cpu {

/// Rounds for any kind of slot: draw for the open ones, bin the candidates by tile, then pass over each tile.
class BinnedRounds {
 public:
  explicit BinnedRounds(LayerState& state);

  /// Ascending.
  std::span<const std::uint32_t> open() const { return {open_.data(), open_count_}; }

  std::uint32_t run(std::uint32_t attempt);
  std::vector<Proposal> look_ahead(std::uint32_t first, std::uint32_t attempts) const;
  void close_placed_slots();

 private:
  struct Scratch {
    std::vector<rules::Candidate> drawn;
    std::vector<std::uint32_t> tiles;
    std::vector<std::uint32_t> cursors;
    std::vector<rules::Candidate> large;
    std::vector<Spot> spots;
  };

  /// `keep(part)` moves the slots that stay to the front of that part of the open list and says how many they are.
  template <typename Keep>
  void filter_open(Keep keep);

  void place_uncrowded(std::uint32_t attempt);
  void draw_and_bin(std::size_t begin, std::size_t end, std::uint32_t attempt);
  std::vector<rules::Candidate> announce_large();
  void pass_over(std::uint32_t tile, std::uint32_t attempt);

  LayerState* state_;
  CrowdingTest strict_;
  PageBuffer<std::uint32_t> open_;
  std::size_t open_count_;
  std::size_t chunk_;                     // Open slots that one task draws for.
  PageBuffer<rules::Candidate> binned_;   // Each chunk's candidates, by tile and then by slot.
  PageBuffer<std::uint32_t> bin_starts_;  // For each chunk, where each tile's begin, and where the last's end.
  std::vector<std::vector<rules::Candidate>> large_by_tile_;
  PerThread<Scratch> scratch_;
};

}  // namespace strew::cpu
