#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/resident/sort.hpp"

namespace strew::cuda {

void sort_by_key_async(DeviceBuffer<std::uint32_t>& keys, DeviceBuffer<std::uint32_t>& indices, const Stream& stream) {
  const auto count = static_cast<std::uint32_t>(keys.size());
  DeviceBuffer<std::uint32_t> spare_keys(count);
  DeviceBuffer<std::uint32_t> spare_indices(count);
  cub::DoubleBuffer<std::uint32_t> both_keys(keys.data(), spare_keys.data());
  cub::DoubleBuffer<std::uint32_t> both_indices(indices.data(), spare_indices.data());
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_indices, count, 0, 32, stream.get()),
          "sorting an earlier layer");
  };
  sort(nullptr);  // With no scratch memory, CUB only sets `bytes`.
  sort(DeviceBuffer<std::byte>(bytes).data());
  if (both_keys.selector != 0) std::swap(keys, spare_keys);
  if (both_indices.selector != 0) std::swap(indices, spare_indices);
}

}  // namespace strew::cuda
