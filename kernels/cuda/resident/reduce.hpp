// A reduction over items, for the few totals that the host needs of arrays that it cannot read. Only .cu files include
// this header.
#pragma once

#include "kernels/cuda/runtime/launch.hpp"
#include "kernels/geometry/position.hpp"

namespace strew::cuda {

/// Only `estimate` depends on the order of the additions.
struct Totals {
  using Signed = long long;             // NOLINT(*-runtime-int): the types that CUDA's atomics take.
  using Unsigned = unsigned long long;  // NOLINT(*-runtime-int)

  Signed low_x = rules::kFarTicks;
  Signed low_y = rules::kFarTicks;
  Signed high_x = -rules::kFarTicks;
  Signed high_y = -rules::kFarTicks;
  Signed widest = 0;  // The longest side of any box.
  Unsigned boxes = 0;
  Unsigned sum = 0;
  double estimate = 0;
  std::uint32_t flags = 0;

  rules::Box bounds() const { return {{low_x, low_y}, {high_x, high_y}}; }

  __device__ void add(const rules::Box& box) {
    low_x = rules::min<Signed>(low_x, box.low.x);
    low_y = rules::min<Signed>(low_y, box.low.y);
    high_x = rules::max<Signed>(high_x, box.high.x);
    high_y = rules::max<Signed>(high_y, box.high.y);
    widest = rules::max<Signed>(widest, rules::max(box.high.x - box.low.x, box.high.y - box.low.y));
    ++boxes;
  }
};

/// Combines a value over a whole warp.
template <typename T, typename Combine>
__device__ T across_warp(T value, Combine combine) {
  for (int apart = kWarp / 2; apart > 0; apart /= 2) value = combine(value, __shfl_xor_sync(kAllLanes, value, apart));
  return value;
}

template <typename Work>
__global__ void __launch_bounds__(kItemThreads)
    reduce_items(std::uint32_t count, const __grid_constant__ Work work, Totals* totals) {
  Totals own;
  for (std::uint32_t i = blockIdx.x * kItemThreads + threadIdx.x; i < count; i += gridDim.x * kItemThreads)
    work(i, own);
  const auto least = [](auto a, auto b) { return rules::min(a, b); };
  const auto most = [](auto a, auto b) { return rules::max(a, b); };
  const auto plus = [](auto a, auto b) { return a + b; };
  own = {across_warp(own.low_x, least),
         across_warp(own.low_y, least),
         across_warp(own.high_x, most),
         across_warp(own.high_y, most),
         across_warp(own.widest, most),
         across_warp(own.boxes, plus),
         across_warp(own.sum, plus),
         across_warp(own.estimate, plus),
         across_warp(own.flags, [](std::uint32_t a, std::uint32_t b) { return a | b; })};
  if (threadIdx.x % kWarp != 0) return;
  atomicMin(&totals->low_x, own.low_x);
  atomicMin(&totals->low_y, own.low_y);
  atomicMax(&totals->high_x, own.high_x);
  atomicMax(&totals->high_y, own.high_y);
  atomicMax(&totals->widest, own.widest);
  atomicAdd(&totals->boxes, own.boxes);
  atomicAdd(&totals->sum, own.sum);
  atomicAdd(&totals->estimate, own.estimate);
  atomicOr(&totals->flags, own.flags);
}

/// Calls `work(i, totals)` for each item, and waits for the totals.
template <typename Work>
Totals reduce(const Stream& stream, std::uint32_t count, const Work& work) {
  constexpr std::uint32_t kItemsPerThread = 8;  // At least, so that few instructions go on combining.
  Totals totals;
  const DeviceBuffer<Totals> on_device(1);
  stream.upload_async<Totals>(on_device.data(), {&totals, 1});
  const unsigned blocks = std::min(count / (kItemThreads * kItemsPerThread) + 1, 16 * multiprocessors());
  reduce_items<<<blocks, kItemThreads, 0, stream.get()>>>(count, work, on_device.data());
  check_launch();
  stream.download<Totals>({&totals, 1}, on_device.data());
  return totals;
}

}  // namespace strew::cuda
