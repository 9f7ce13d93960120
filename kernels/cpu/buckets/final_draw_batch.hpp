// Batched rejection sampling of draws against the ground and the mask.
#pragma once

#include "kernels/cpu/common/noise_ahead.hpp"
#include "kernels/cpu/common/slot_batch.hpp"

namespace strew::cpu {

/// `rules::final_draw_of` for a batch of draws, with what the broad phase needs of their floors. A floor is looked up
/// only where the cell classes do not tell enough of it.
class FinalDrawBatch {
 public:
  template <typename T>
  using Field = SlotBatch::Field<T>;

  /// False if the layer's draws follow from their words alone, and the broad phase needs no floor.
  static bool is_needed(const rules::Layer& layer);

  /// The tests that a draw still needs once it has found its floor and passed the mask.
  static rules::CellClass after_final_draw(rules::CellClass cell_class) {
    return {
        static_cast<std::uint16_t>(cell_class.bits & ~(rules::CellClass::kTestFloor | rules::CellClass::kTestMask))};
  }

  /// Redraws until the batch holds each attempt's final draw.
  void find(const rules::Layer& layer, SlotBatch& batch);

  alignas(64) Field<std::int64_t> xs{};
  alignas(64) Field<std::int64_t> ys{};
  /// Less the tests already made. A sure reason may not be the first.
  alignas(64) Field<rules::CellClass> cell_classes{};
  alignas(64) Field<float> heights{};  // Rough heights, for a `stacked` layer.
  alignas(64) Field<float> leans{};    // For a layer with `lean_affects_pairs`.
  Field<rules::Candidate> candidates;  // For a layer that `varies`.

 private:
  const rules::Floor& floor_under(const rules::Layer& layer, const SlotBatch& batch, std::size_t i);
  bool finds_floor(const rules::Layer& layer, const SlotBatch& batch, std::size_t i, std::uint32_t level_word);
  void aim(const rules::Layer& layer, const SlotBatch& batch, std::size_t count, Field<bool>& hits);
  std::size_t keep_off_ground(const rules::Layer& layer, const SlotBatch& batch, std::size_t count);
  std::size_t keep_masked_out(const rules::Layer& layer, const SlotBatch& batch, std::size_t count, std::size_t missed);
  std::size_t keep_out_of_strata(const rules::Layer& layer, const SlotBatch& batch, std::span<std::uint8_t> listed,
                                 std::size_t missed);
  void find_bands(const rules::Layer& layer, const SlotBatch& batch);
  void find_leans(const rules::Layer& layer, const SlotBatch& batch);
  void vary(const rules::Layer& layer, SlotBatch& batch);

  Field<std::uint8_t> pending_{};
  Field<std::uint8_t> on_floor_{};
  Field<rules::Floor> floors_;
  Field<bool> knows_floor_{};
  Field<double> thresholds_{};
  Field<double> chances_{};
  Field<std::uint32_t> first_bins_{};  // The bins of the mask's values that each attempt keeps to.
  Field<std::uint32_t> bin_counts_{};
  FieldBatch fields_;
  NoiseAhead noise_;
  RandomBatch words_;
};

}  // namespace strew::cpu
