// Owners of device memory and streams, and the check of CUDA's errors.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kernels/cuda/runtime/device.hpp"

namespace strew::cuda {

/// Throws DeviceFull or DeviceError.
[[noreturn]] void fail(cudaError_t status, std::string_view action);

inline void check(cudaError_t status, std::string_view action) {
  if (status != cudaSuccess) fail(status, action);
}

/// While this guard lives, the calling thread works on the first device, whichever its program had chosen for it.
class OnFirstDevice {
 public:
  OnFirstDevice();
  ~OnFirstDevice();
  OnFirstDevice(const OnFirstDevice&) = delete;
  OnFirstDevice& operator=(const OnFirstDevice&) = delete;

 private:
  int chosen_ = 0;
};

std::uint32_t multiprocessors();

/// The calling thread's own stream. Memory is taken and given back in stream order, so a buffer may go while kernels
/// still use it, and an engine must stay on one thread. A Stream must outlive its buffers.
class Stream {
 public:
  Stream() = default;

  /// Waits, since only then does the pool let go of what was given back.
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  cudaStream_t get() const { return stream_; }
  void wait() const { check(cudaStreamSynchronize(stream_), "running its kernels"); }

  /// The host's memory is pageable, so it may be reused at once.
  template <typename T>
  void upload_async(T* device, std::span<const T> host) const {
    if (host.empty()) return;
    check(cudaMemcpyAsync(device, host.data(), host.size_bytes(), cudaMemcpyHostToDevice, stream_), "receiving data");
  }

  template <typename T>
  void download(std::span<T> host, const T* device) const {
    if (!host.empty()) download_bytes(std::as_writable_bytes(host), device);
  }

  template <typename T>
  void fill_bytes_async(T* device, std::size_t count, int byte) const {
    if (count > 0) check(cudaMemsetAsync(device, byte, count * sizeof(T), stream_), "clearing memory");
  }

 private:
  void download_bytes(std::span<std::byte> host, const void* device) const;

  OnFirstDevice device_;
  cudaStream_t stream_ = cudaStreamPerThread;
};

/// Allocates from a pool that outlives jobs: mapping and unmapping buffers would take longer than a small layer does.
void* allocate_on_device(std::size_t bytes);

struct FreeOnDevice {
  void operator()(void* memory) const noexcept;
};

template <typename T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  explicit DeviceBuffer(std::size_t count)
      : memory_(count > 0 ? static_cast<T*>(allocate_on_device(count * sizeof(T))) : nullptr), size_(count) {}

  T* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T, FreeOnDevice> memory_;
  std::size_t size_ = 0;
};

}  // namespace strew::cuda
