#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kernels/cuda/cuda_engine.hpp"

namespace strew::cuda {

inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, so that a later job can use the device.
  throw DeviceError("the GPU failed while " + std::string(action) + ": " + cudaGetErrorString(status));
}

class Stream {
 public:
  Stream() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream"); }
  ~Stream() { cudaStreamDestroy(stream_); }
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
    if (host.empty()) return;
    check(cudaMemcpyAsync(host.data(), device, host.size_bytes(), cudaMemcpyDeviceToHost, stream_), "sending results");
    wait();
  }

  template <typename T>
  void fill_bytes_async(T* device, std::size_t count, int byte) const {
    if (count > 0) check(cudaMemsetAsync(device, byte, count * sizeof(T), stream_), "clearing memory");
  }

 private:
  cudaStream_t stream_ = nullptr;
};

template <typename T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  explicit DeviceBuffer(std::size_t count) : size_(count) {
    void* memory = nullptr;
    const std::size_t bytes = count * sizeof(T);
    if (count > 0) check(cudaMalloc(&memory, bytes), "allocating " + std::to_string((bytes >> 20) + 1) + " MiB");
    memory_.reset(static_cast<T*>(memory));
  }

  T* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(T* memory) const noexcept { cudaFree(memory); }
  };

  std::unique_ptr<T, Free> memory_;
  std::size_t size_ = 0;
};

}  // namespace strew::cuda
