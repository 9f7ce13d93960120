// What the threads of a block do together, whatever their number. Every thread must make each call. Only .cu files
// include this header.
#pragma once

#include "kernels/backend/scene_program.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::scenes {

using cuda::ballot;
using cuda::kAllLanes;
using cuda::kWarp;

constexpr std::uint32_t kMaxWarps = kMaxThreads / kWarp;

/// An exclusive prefix sum over the block's threads.
struct Prefix {
  std::uint32_t before = 0;
  std::uint32_t total = 0;
};

__device__ inline std::uint32_t lanes_before() { return (1U << (threadIdx.x % kWarp)) - 1; }

/// Widens each warp's own prefix sum to the block's.
__device__ inline Prefix across_warps(Prefix own) {
  if (blockDim.x == kWarp) return own;
  __shared__ rules::Array<std::uint32_t, kMaxWarps> totals;
  __syncthreads();
  if (threadIdx.x % kWarp == 0) totals[threadIdx.x / kWarp] = own.total;
  __syncthreads();
  Prefix all{own.before, 0};
  STREW_ROLLED
  for (std::uint32_t warp = 0; warp < blockDim.x / kWarp; ++warp) {
    if (warp < threadIdx.x / kWarp) all.before += totals[warp];
    all.total += totals[warp];
  }
  return all;
}

__device__ inline Prefix prefix_count(bool flag) {
  const std::uint32_t flags = ballot(flag);
  return across_warps(
      {static_cast<std::uint32_t>(__popc(flags & lanes_before())), static_cast<std::uint32_t>(__popc(flags))});
}

__device__ inline Prefix prefix_sum(std::uint32_t value) {
  std::uint32_t sum = value;
  for (std::uint32_t apart = 1; apart < kWarp; apart *= 2) {
    const std::uint32_t other = __shfl_up_sync(kAllLanes, sum, apart);
    if (threadIdx.x % kWarp >= apart) sum += other;
  }
  return across_warps({sum - value, __shfl_sync(kAllLanes, sum, kWarp - 1)});
}

__device__ inline bool any_thread(bool flag) { return __syncthreads_or(flag ? 1 : 0) != 0; }

/// Calls `work(i)` for each i below `count`, and waits for all the calls.
template <typename Work>
__device__ void for_each_together(std::uint32_t count, Work work) {
  STREW_ROLLED
  for (std::uint32_t i = threadIdx.x; i < count; i += blockDim.x) work(i);
  __syncthreads();
}

/// One thread does the work, after all have come to it and before any goes on.
template <typename Work>
__device__ void once(Work work) {
  __syncthreads();
  if (threadIdx.x == 0) work();
  __syncthreads();
}

template <typename T>
__device__ void copy_together(const T* from, std::uint32_t count, T* to) {
  static_assert(alignof(T) >= sizeof(std::uint64_t));
  using Pair = rules::Array<std::uint64_t, 2>;  // Half as many turns of the loop as single words take.
  const std::uint32_t words = count * static_cast<std::uint32_t>(sizeof(T) / sizeof(std::uint64_t));
  if (words % 2 == 1 && threadIdx.x == 0)
    reinterpret_cast<std::uint64_t*>(to)[words - 1] = reinterpret_cast<const std::uint64_t*>(from)[words - 1];
  for_each_together(words / 2,
                    [&](std::uint32_t i) { reinterpret_cast<Pair*>(to)[i] = reinterpret_cast<const Pair*>(from)[i]; });
}

/// Sets the `end_slot` of each of `count` items to the sum of `slots_of` up to and including it. Returns the total.
template <typename Item, typename SlotsOf>
__device__ std::uint32_t set_end_slots(Item* items, std::uint32_t count, SlotsOf slots_of) {
  std::uint32_t total = 0;
  for (std::uint32_t first = 0; first < count; first += blockDim.x) {
    const std::uint32_t i = first + threadIdx.x;
    const std::uint32_t own = i < count ? static_cast<std::uint32_t>(slots_of(i)) : 0;
    const Prefix prefix = prefix_sum(own);
    if (i < count) items[i].end_slot = total + prefix.before + own;
    total += prefix.total;
  }
  __syncthreads();
  return total;
}

/// Batcher's bitonic sort, in the form where every comparison is ascending, so that `count` may be any number.
__device__ __noinline__ inline void sort_together(SortItem* items, std::uint32_t count) {
  for (std::uint32_t run = 1; run < count; run *= 2) {
    for (std::uint32_t apart = run; apart > 0; apart /= 2) {
      STREW_ROLLED
      for (std::uint32_t pair = threadIdx.x;; pair += blockDim.x) {
        const std::uint32_t low = 2 * pair - (pair & (apart - 1));
        if (low >= count) break;
        const std::uint32_t high = low ^ (apart == run ? 2 * run - 1 : apart);
        if (high >= count) continue;
        const SortItem a = items[low];
        const SortItem b = items[high];
        if (b.major != a.major ? b.major > a.major : b.minor >= a.minor) continue;
        items[low] = b;
        items[high] = a;
      }
      __syncthreads();
    }
  }
}

}  // namespace strew::scenes
