#pragma once

#include "kernels/cpu/placed_set.hpp"
#include "kernels/cpu/slot_batch.hpp"

namespace strew::cpu {

/// Where a batch of draws lands among the tiles and the hints. It is worked out on vectors, to within a tick.
struct SpotBatch {
  static constexpr std::size_t kSize = SlotBatch::kSize;

  void locate(const PlacedSet& placed, const SlotBatch& batch);

  template <typename T>
  using Field = std::array<T, kSize>;

  alignas(64) Field<std::int32_t> columns{};  // Of tiles.
  alignas(64) Field<std::int32_t> rows{};
  alignas(64) Field<float> xs{};
  alignas(64) Field<float> ys{};
  alignas(64) Field<std::uint32_t> shapes{};
  alignas(64) Field<rules::Hint> hints{};
};

}  // namespace strew::cpu
