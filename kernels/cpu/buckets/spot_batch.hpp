#pragma once

#include "kernels/cpu/buckets/landing_batch.hpp"
#include "kernels/cpu/buckets/placed_set.hpp"

namespace strew::cpu {

/// Where a batch of draws lands among the tiles and the hints. It is worked out on vectors, to within a tick.
class SpotBatch {
 public:
  template <typename T>
  using Field = SlotBatch::Field<T>;

  /// In place of a tile. `Tiling::kNoTile` is for a draw that surely fails the screen.
  static constexpr std::uint32_t kLarge = Tiling::kNoTile - 1;

  /// Leaves the batch at the draws that its attempts end with.
  void locate(const PlacedSet& placed, SlotBatch& batch);

  /// Tells the placed set what it has to keep of a strict round's located draws.
  void announce(PlacedSet& placed, const SlotBatch& batch) const;

  /// `screened` says that it is known to pass the screen.
  Spot spot(std::size_t i, std::uint32_t source, bool screened) const {
    return {xs[i], ys[i], shapes[i], source | (screened || cell_classes[i].bits == 0 ? 0 : Spot::kUnchecked)};
  }

  bool passes_static(const rules::Layer& layer, const SlotBatch& batch, std::size_t i) const {
    return cell_classes[i].bits == 0 || (cell_classes[i].sure_reason() == rules::Reason::kNone &&
                                         rules::passes_static(layer, batch.dart(i), cell_classes[i]));
  }

  /// Those of the located draws that may be legal.
  std::span<const std::uint8_t> hopeful(const PlacedSet& placed, const SlotBatch& batch, const PairTest& test);

  alignas(64) Field<std::uint32_t> tiles{};
  alignas(64) Field<float> xs{};
  alignas(64) Field<float> ys{};
  alignas(64) Field<std::uint32_t> shapes{};
  alignas(64) Field<rules::CellClass> cell_classes{};
  LandingBatch landed;

 private:
  Field<std::uint8_t> hopeful_{};
  Field<Spot> spots_;
  Field<std::uint32_t> first_buckets_{};
  Survivors survivors_;
};

}  // namespace strew::cpu
