#include "kernels/cuda/runtime/lent_memory.hpp"

#include <unistd.h>

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {

std::shared_ptr<void> lend_copy(std::span<const std::byte> host) {
  if (const DeviceInfo info = find_device(); !info.device)
    throw DeviceError("there is no cuda device: " + info.why_none);
  const OnDevice on_device(0);
  const Stream stream;
  // Not from the pool, which frees in the order of one stream: the borrower's streams are unknown.
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<std::size_t>(host.size(), 1)), "allocating a column");
  std::shared_ptr<void> copy(memory, [owner = ::getpid()](void* lent) {
    if (::getpid() == owner) cudaFree(lent);
  });
  stream.upload_async(static_cast<std::byte*>(memory), host);
  stream.wait();
  return copy;
}

int device_count() {
  int count = 0;
  return went_well(cudaGetDeviceCount(&count)) ? count : 0;
}

}  // namespace strew::cuda
