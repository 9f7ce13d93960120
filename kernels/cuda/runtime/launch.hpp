// Kernel launches over items, and warp-level helpers. Only .cu files include this header.
#pragma once

#include <algorithm>
#include <cassert>
#include <type_traits>

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = ~0U;
constexpr unsigned kItemThreads = 128;

/// How many items a launch has: `expected`, or `*on_device` where only the device knows yet. `expected` then sizes the
/// grid.
struct ItemCount {
  std::uint32_t expected = 0;
  const std::uint32_t* on_device = nullptr;
};

/// A bit for each lane of a whole warp.
__device__ inline std::uint32_t ballot(bool vote) { return __ballot_sync(kAllLanes, vote ? 1 : 0); }

/// Adds the values of a whole warp to the total.
__device__ inline void add_up(std::uint32_t* total, std::uint32_t value) {
  for (int apart = kWarp / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(kAllLanes, value, apart);
  if (threadIdx.x % kWarp == 0 && value != 0) atomicAdd(total, value);
}

/// Work that returns a bool has a `total`, which counts the trues.
template <int kBlocksAtOnce, typename Work>
__global__ void __launch_bounds__(kItemThreads, kBlocksAtOnce)
    work_on_items(ItemCount items, const __grid_constant__ Work work) {
  const std::uint32_t count = items.on_device != nullptr ? *items.on_device : items.expected;
  const std::uint32_t first = blockIdx.x * kItemThreads + threadIdx.x;
  if constexpr (std::is_void_v<decltype(work(0))>) {
    for (std::uint32_t i = first; i < count; i += gridDim.x * kItemThreads) work(i);
  } else {
    std::uint32_t trues = 0;
    for (std::uint32_t i = first; i < count; i += gridDim.x * kItemThreads) trues += work(i) ? 1 : 0;
    add_up(work.total, trues);
  }
}

inline void check_launch() { check(cudaGetLastError(), "starting a kernel"); }

/// Calls `work(i)` for each item. Eight blocks at once on a multiprocessor leave each thread 64 registers.
template <int kBlocksAtOnce = 8, typename Work>
void for_each_async(const Stream& stream, ItemCount items, const Work& work) {
  const unsigned blocks = std::min(items.expected, 1U << 30) / kItemThreads + 1;
  work_on_items<kBlocksAtOnce><<<blocks, kItemThreads, 0, stream.get()>>>(items, work);
  check_launch();
}

/// Calls `work(i)` for the few items that need an exact test, which may take all the registers it needs. `*count` is at
/// most `max_count`.
template <typename Work>
void for_each_hard_case_async(const Stream& stream, std::uint32_t max_count, const std::uint32_t* count,
                              const Work& work) {
  for_each_async<1>(stream, {std::min(max_count, 4 * kItemThreads * multiprocessors()), count}, work);
}

/// A warp-aggregated atomic increment: adds one for each thread that calls it, and gives each its own place.
__device__ inline std::uint32_t take_place(std::uint32_t* counter) {
  const unsigned lanes = __activemask();
  const auto before = static_cast<std::uint32_t>(__popc(lanes & ((1U << (threadIdx.x % kWarp)) - 1)));
  std::uint32_t first = 0;
  if (before == 0) first = atomicAdd(counter, static_cast<std::uint32_t>(__popc(lanes)));
  return __shfl_sync(lanes, first, __ffs(static_cast<int>(lanes)) - 1) + before;
}

/// Takes the lowest set bit out of `bits`, and returns its number.
__device__ inline std::uint32_t pop_bit(std::uint32_t& bits) {
  assert(bits != 0);
  const auto lowest = static_cast<std::uint32_t>(__ffs(static_cast<int>(bits)) - 1);
  bits &= bits - 1;
  return lowest;
}

/// A squared length with a fused multiply-add, so only for tests that leave their close calls to the narrow phase.
__device__ inline float rough_square(float dx, float dy) { return fmaf(dx, dx, dy * dy); }

}  // namespace strew::cuda
