// The device-wide scans and selections, from CUB and Thrust. They are slow to compile, so they have a file of their
// own.
#pragma once

#include "kernels/cuda/common/candidate_id.hpp"
#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

/// Owns the scratch memory for up to `capacity` items, so that no call allocates. No call waits.
class Primitives {
 public:
  Primitives(std::uint32_t capacity, const Stream& stream);

  /// An inclusive scan, in place.
  void running_totals_async(std::uint32_t* values, std::uint32_t count) const;

  /// Lists, ascending, the slots below `count` whose mark is from `min_mark` to `max_mark`. Their number goes to
  /// `*selected`.
  void select_slots_async(const std::uint32_t* marks, std::uint32_t count, std::uint32_t min_mark,
                          std::uint32_t max_mark, std::uint32_t* slots, std::uint32_t* selected) const;

  /// Copies the listed slots that are still open, in their order. A list with no data stands for the first slots.
  void keep_open_async(const std::uint32_t* marks, Indices slots, std::uint32_t* open, std::uint32_t* selected) const;

 private:
  const Stream* stream_;
  DeviceBuffer<std::byte> scratch_;
};

}  // namespace strew::cuda
