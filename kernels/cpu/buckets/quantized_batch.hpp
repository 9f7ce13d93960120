// Batched quantization of candidates.
#pragma once

#include "kernels/cpu/buckets/final_draw_batch.hpp"
#include "kernels/cpu/buckets/placed_set.hpp"

namespace strew::cpu {

/// A batch of draws as the broad phase has them: each one's tile, position in steps, shape and cell class. They are
/// worked out on vectors, to within a tick.
class QuantizedBatch {
 public:
  template <typename T>
  using Field = SlotBatch::Field<T>;

  /// In place of a tile, for a large candidate. `Tiling::kNoTile` is for a draw that surely fails the static
  /// constraints.
  static constexpr std::uint32_t kLarge = Tiling::kNoTile - 1;

  /// Quantizes the final draw of each attempt, and leaves the batch at those draws.
  void locate(const PlacedSet& placed, SlotBatch& batch);

  /// True if `locate_least` can stand for the layer's draws.
  static bool can_take_least(const rules::Layer& layer) {
    const rules::PairConstraint& pair = layer.pair_constraint;
    return layer.slots.in_cells() && pair.varies() && pair.pivot_gap > 0 && !pair.stacked;
  }

  /// Quantizes each draw as a bare point with the layer's least spacing, and reads no field. If that is not `viable`,
  /// then nor is the draw.
  void locate_least(const PlacedSet& placed, const SlotBatch& batch);

  /// Tells the placed set what it has to keep of a strict round's located draws.
  void announce(PlacedSet& placed, const SlotBatch& batch) const;

  /// `passed_static` says that the candidate is known to pass the static constraints.
  QuantizedCandidate quantized(std::size_t i, std::uint32_t source, bool passed_static) const {
    return {xs[i], ys[i], shapes[i],
            source | (passed_static || cell_classes[i].bits == 0 ? 0 : QuantizedCandidate::kUnchecked)};
  }

  bool passes_static(const rules::Layer& layer, const SlotBatch& batch, std::size_t i) const {
    return cell_classes[i].bits == 0 || (cell_classes[i].sure_reason() == rules::Reason::kNone &&
                                         rules::passes_static(layer, batch.drawn(i), cell_classes[i]));
  }

  /// The indices of the located draws that the cell classes and the broad phase cannot reject.
  std::span<const std::uint8_t> viable(const PlacedSet& placed, const SlotBatch& batch, const PairTest& test);

  alignas(64) Field<std::uint32_t> tiles{};
  alignas(64) Field<float> xs{};
  alignas(64) Field<float> ys{};
  alignas(64) Field<std::uint32_t> shapes{};
  alignas(64) Field<rules::CellClass> cell_classes{};
  FinalDrawBatch final_draws;

 private:
  Field<std::uint8_t> viable_{};
  Field<QuantizedCandidate> candidates_;
  Field<std::uint32_t> first_buckets_{};
  Survivors survivors_;
};

}  // namespace strew::cpu
