#pragma once

#include "kernels/cpu/placed_set.hpp"
#include "kernels/cpu/slot_batch.hpp"

namespace strew::cpu {

/// Where a batch of draws lands among the tiles and the hints. It is worked out on vectors, to within a tick.
class SpotBatch {
 public:
  template <typename T>
  using Field = std::array<T, SlotBatch::kSize>;

  /// In place of a tile. `Tiling::kNoTile` is for a draw that surely fails the screen.
  static constexpr std::uint32_t kLarge = Tiling::kNoTile - 1;

  void locate(const PlacedSet& placed, const SlotBatch& batch);

  /// Those of the located draws that may be legal.
  std::span<const std::uint8_t> hopeful(const PlacedSet& placed, const SlotBatch& batch, const CrowdingTest& test);

  alignas(64) Field<std::uint32_t> tiles{};
  alignas(64) Field<float> xs{};
  alignas(64) Field<float> ys{};
  alignas(64) Field<std::uint32_t> shapes{};
  alignas(64) Field<rules::Hint> hints{};

 private:
  Field<std::uint8_t> hopeful_{};
  Field<Spot> spots_;
  Field<std::uint32_t> first_buckets_{};
  Thinned thinned_;
};

}  // namespace strew::cpu
