#include "kernels/cuda/runtime/device.hpp"

#include <unistd.h>

#include <atomic>

#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {
namespace {

constexpr const char* kForked =
    "CUDA cannot be used in a process that was forked after CUDA had started; use the cpu back end, or spawn workers";

std::atomic<bool> has_failed = false;

/// The message of a sticky error, or empty if there is none. After such an error, a kernel's fault for one, every later
/// call in the process fails.
std::string lasting_failure() {
  if (!has_failed) return "";
  const OnFirstDevice on_first;
  const cudaError_t status = cudaStreamSynchronize(cudaStreamPerThread);
  if (status == cudaSuccess) {
    has_failed = false;
    return "";
  }
  cudaGetLastError();
  return std::string("an earlier failure lasts (") + cudaGetErrorString(status) +
         "); use the cpu back end, or start a new process";
}

}  // namespace

void fail(cudaError_t status, std::string_view action) {
  cudaGetLastError();  // Clears the error, for which a later job's first launch would be blamed.
  const std::string cause = "the GPU failed while " + std::string(action) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw DeviceFull(cause);
  has_failed = true;
  throw DeviceError(cause);
}

DeviceInfo find_device() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    cudaGetLastError();
    if (status == cudaErrorInitializationError) {
      return {std::nullopt,
              "the driver did not start; it never does in a process that was forked after CUDA had started"};
    }
    const bool no_driver = status == cudaErrorInsufficientDriver;
    return {std::nullopt, no_driver ? "no NVIDIA driver was found, or it is too old for this build's CUDA"
                                    : cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status)};
  }
  // A forked child inherits the runtime's count of devices, but not their use.
  static const pid_t starter = ::getpid();
  if (::getpid() != starter) return {std::nullopt, kForked};
  if (std::string failure = lasting_failure(); !failure.empty()) return {std::nullopt, std::move(failure)};
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, 0); status != cudaSuccess) {
    cudaGetLastError();
    return {std::nullopt, cudaGetErrorString(status)};
  }
  const Device device{properties.name, properties.major, properties.minor, properties.totalGlobalMem};
  if (device.major * 10 + device.minor < 75) return {std::nullopt, device.name + " is below compute capability 7.5"};
  return {device, ""};
}

std::size_t memory_in_use() {
  const OnFirstDevice on_first;
  std::size_t unused = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), "counting its memory");
  return total - unused;
}

}  // namespace strew::cuda
