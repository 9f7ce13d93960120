#include "kernels/cuda/device_memory.hpp"

namespace strew::cuda {

DeviceSurvey find_device() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    cudaGetLastError();
    const bool no_driver = status == cudaErrorInsufficientDriver;
    return {std::nullopt, no_driver ? "no NVIDIA driver was found, or it is too old for this build's CUDA"
                                    : cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status)};
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "describing itself");
  const Device device{properties.name, properties.major, properties.minor, properties.totalGlobalMem};
  if (device.major * 10 + device.minor < 75) return {std::nullopt, device.name + " is below compute capability 7.5"};
  return {device, ""};
}

std::size_t memory_in_use() {
  std::size_t unused = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), "counting its memory");
  return total - unused;
}

}  // namespace strew::cuda
