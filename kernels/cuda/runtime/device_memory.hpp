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

/// True on success. For a call whose failure is no reason to stop: it clears the error, for which the next launch would
/// be blamed.
inline bool went_well(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

/// The calling thread's device, which `OnDevice` sets.
int current_device();

/// Of the current device.
std::uint32_t multiprocessors();

/// A non-blocking stream on the current device that no thread has for its own. It lasts as long as the process.
cudaStream_t make_lasting_stream();

/// A stream on the device that is current when it is made. That device must be current whenever it is given work.
class Stream {
 public:
  /// The calling thread's own stream. It is non-blocking: neither it nor the legacy default stream waits for the other.
  /// Memory is taken and given back in its order, so a buffer may go while kernels still use it, and an engine must
  /// stay on one thread.
  Stream();

  /// Borrows a caller's stream, which may be capturing a graph. Buffers are not ordered with it: wait for the own
  /// stream after making them, and for this one before they go.
  explicit Stream(cudaStream_t callers);

  /// Waits unless the stream is borrowed, since only then does the pool let go of what was given back.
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

  int device_;
  cudaStream_t stream_;
  bool borrowed_;
};

/// Frees memory from any thread, whichever device is current.
struct FreeOnDevice {
  int device = 0;
  cudaStream_t stream = nullptr;  // The memory is freed in this stream's order. Null if it is not from a pool.

  void operator()(void* memory) const noexcept;
};

using DeviceMemory = std::unique_ptr<void, FreeOnDevice>;

/// Allocates on the current device, in the order of the thread's own stream, from a pool that outlives jobs: mapping
/// and unmapping buffers would take longer than a small layer does. No bytes give null.
DeviceMemory allocate_on_device(std::size_t bytes);

template <typename T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t count) : memory_(allocate_on_device(count * sizeof(T))), size_(count) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }

 private:
  DeviceMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace strew::cuda
