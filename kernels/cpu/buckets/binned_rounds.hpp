// The bucket engine's rounds for any kind of slot.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cpu/buckets/layer_state.hpp"
#include "kernels/cpu/buckets/open_slots.hpp"
#include "kernels/cpu/buckets/quantized_batch.hpp"

namespace strew::cpu {

/// A round draws for the open slots, bins the candidates by tile with a counting sort, and then passes over each tile.
class BinnedRounds {
 public:
  explicit BinnedRounds(LayerState& state);

  std::uint32_t open_slots() const { return open_count_; }

  std::uint32_t run(std::uint32_t attempt);
  void commit(std::span<const rules::DrawnCandidate> winners);

  /// The open slots, ascending.
  std::vector<std::uint32_t> open() { return open_.all(state_->placed().marks()); }

 private:
  /// What the first round needs of the draw that made a slot exist.
  struct FirstDraw {
    QuantizedCandidate quantized;
    std::uint32_t tile = 0;
    std::uint8_t priority = 0;
  };

  struct Scratch {
    QuantizedBatch located;
    // `candidates`, `priorities` and `tiles` are parallel arrays, for one group's draws or one tile's.
    std::vector<QuantizedCandidate> candidates;
    std::vector<std::uint8_t> priorities;
    std::vector<std::uint32_t> tiles;
    std::vector<std::uint32_t> cursors;
    std::vector<ExactCandidate> large;
    std::vector<FirstDraw> first_draws;
    std::vector<std::uint32_t> hopeful;

    void make_room(std::size_t count);
  };

  std::size_t keep_live(std::span<std::uint32_t> slots) const;
  std::size_t keep_existing(std::span<std::uint32_t> slots);
  std::uint32_t place_independently(std::uint32_t attempt);
  void take_large(const SlotBatch& batch, Scratch& scratch) const;
  std::size_t recall_first_draws(std::span<const std::uint32_t> slots, Scratch& scratch);
  std::span<const std::uint32_t> hopeful_among(std::span<const std::uint32_t> slots, std::uint32_t attempt,
                                               Scratch& scratch) const;
  std::size_t draw(std::span<const std::uint32_t> slots, std::uint32_t attempt, Scratch& scratch);
  void draw_and_bin(std::span<const std::uint32_t> slots, std::uint32_t first, std::uint32_t* bin_starts,
                    std::uint32_t attempt);
  std::vector<ExactCandidate> announce_large();
  std::uint32_t pass_over(std::uint32_t tile, std::size_t groups, std::uint32_t attempt);
  std::uint32_t run_wave(std::size_t first_group, std::size_t end_group, std::uint32_t attempt);

  LayerState* state_;
  PairTest strict_;
  PerThread<Scratch> scratch_;
  std::uint32_t run_size_;
  std::vector<std::vector<FirstDraw>> first_draws_;  // By run of slots. Empty where drawing again is cheaper.
  OpenSlots open_;
  std::uint32_t open_count_;
  PageBuffer<QuantizedCandidate> binned_;  // Each group's candidates, by tile and then by slot.
  PageBuffer<std::uint8_t> priorities_;    // The priorities of `binned_`, in a layer of cells.
  std::vector<std::uint32_t> bin_starts_;  // For each group, where each tile's bin begins, and where the last bin ends.
  std::vector<std::vector<ExactCandidate>> large_by_tile_;
};

}  // namespace strew::cpu
