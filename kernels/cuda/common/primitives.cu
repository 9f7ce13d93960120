// The calls of CUB behind `Primitives`.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "kernels/cuda/common/primitives.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

struct MarkBetween {
  const std::uint32_t* marks;
  std::uint32_t min_mark;
  std::uint32_t max_mark;

  __device__ bool operator()(std::uint32_t slot) const { return marks[slot] >= min_mark && marks[slot] <= max_mark; }
};

// With no scratch memory, CUB only sets `bytes` to what it needs.

void scan(void* scratch, std::size_t& bytes, std::uint32_t* values, std::uint32_t count, cudaStream_t stream) {
  check(cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count, stream), "binning candidates");
}

/// The i-th of the listed slots, or slot i where there is no list.
struct SlotAt {
  const std::uint32_t* list;

  __host__ __device__ std::uint32_t operator()(std::uint32_t i) const { return list != nullptr ? list[i] : i; }
};

void select(void* scratch, std::size_t& bytes, MarkBetween test, Indices among, std::uint32_t* slots,
            std::uint32_t* selected, cudaStream_t stream) {
  const auto each = thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), SlotAt{among.data});
  check(cub::DeviceSelect::If(scratch, bytes, each, slots, selected, among.size, test, stream), "listing slots");
}

}  // namespace

Primitives::Primitives(std::uint32_t capacity, const Stream& stream) : stream_(&stream) {
  std::size_t for_scan = 0;
  std::size_t for_select = 0;
  scan(nullptr, for_scan, nullptr, capacity, stream.get());
  select(nullptr, for_select, {}, {nullptr, capacity}, nullptr, nullptr, stream.get());
  scratch_ = DeviceBuffer<std::byte>(std::max(for_scan, for_select));
}

void Primitives::running_totals_async(std::uint32_t* values, std::uint32_t count) const {
  std::size_t bytes = scratch_.size();
  scan(scratch_.data(), bytes, values, count, stream_->get());
}

void Primitives::select_slots_async(const std::uint32_t* marks, std::uint32_t count, std::uint32_t min_mark,
                                    std::uint32_t max_mark, std::uint32_t* slots, std::uint32_t* selected) const {
  std::size_t bytes = scratch_.size();
  select(scratch_.data(), bytes, {marks, min_mark, max_mark}, {nullptr, count}, slots, selected, stream_->get());
}

void Primitives::keep_open_async(const std::uint32_t* marks, Indices slots, std::uint32_t* open,
                                 std::uint32_t* selected) const {
  std::size_t bytes = scratch_.size();
  select(scratch_.data(), bytes, {marks, kOpen, kOpen}, slots, open, selected, stream_->get());
}

}  // namespace strew::cuda
