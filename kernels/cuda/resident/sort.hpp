// A stable sort by 32-bit keys, from CUB. It is slow to compile, so it has a file of its own.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

/// Sorts `indices` by `keys`. Both have the same size, and either may come back in other memory. It does not wait.
void sort_by_key_async(DeviceBuffer<std::uint32_t>& keys, DeviceBuffer<std::uint32_t>& indices, const Stream& stream);

}  // namespace strew::cuda
