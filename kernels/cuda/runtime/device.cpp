#include "kernels/cuda/runtime/device.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "kernels/cuda/runtime/architectures.hpp"
#include "kernels/cuda/runtime/device_memory.hpp"

namespace strew::cuda {
namespace {

constexpr const char* kForked =
    "CUDA cannot be used in a process that was forked after CUDA had started; use the cpu back end, or spawn workers";

std::atomic<bool> has_failed = false;
std::atomic<pid_t> starter = 0;  // The process that started the driver.

/// The message of a sticky error, or empty if there is none. After such an error, a kernel's fault for one, every later
/// call in the process fails.
std::string lasting_failure(int index) {
  if (!has_failed) return "";
  const OnDevice on_device(index, std::nothrow);
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (status == cudaSuccess) {
    status = cudaStreamSynchronize(stream);
    went_well(cudaStreamDestroy(stream));
  }
  if (status == cudaSuccess) {
    has_failed = false;
    return "";
  }
  cudaGetLastError();
  return std::string("an earlier failure lasts (") + cudaGetErrorString(status) +
         "); use the cpu back end, or start a new process";
}

/// A function of the driver's own API, or null if the runtime has not loaded a driver.
template <typename Function>
Function* driver_function(const char* name) {
  void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver != nullptr ? reinterpret_cast<Function*>(::dlsym(driver, name)) : nullptr;
}

/// False only if the driver says that the calling thread has not used any device yet.
bool thread_has_context() {
  static auto* const get_current = driver_function<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  return get_current == nullptr || get_current(&context) != 0 || context != nullptr;
}

void leave_context() {
  static auto* const set_current = driver_function<int(void*)>("cuCtxSetCurrent");
  if (set_current != nullptr) set_current(nullptr);
}

std::string no_such_device(int index, int count) {
  const std::string visible =
      count == 1 ? "only device 0 is" : "only devices 0 to " + std::to_string(count - 1) + " are";
  return "device " + std::to_string(index) + " was asked for, but " + visible + " visible";
}

Versions cuda_versions() {
  Versions versions{0, CUDART_VERSION};
  went_well(cudaDriverGetVersion(&versions.driver));
  return versions;
}

DeviceInfo unusable(std::string why) { return {.why_none = std::move(why), .is_unusable = true}; }

/// `status` is that of counting the devices.
DeviceInfo no_device(cudaError_t status) {
  if (status == cudaSuccess || status == cudaErrorNoDevice) return {.why_none = cudaGetErrorString(cudaErrorNoDevice)};
  if (status == cudaErrorInitializationError)
    return {.why_none = "the driver did not start; it never does in a process that was forked after CUDA had started"};
  if (status != cudaErrorInsufficientDriver) return unusable(cudaGetErrorString(status));
  const Versions versions = cuda_versions();
  return {.why_none = why_driver_is_refused(versions), .is_unusable = versions.driver != 0};
}

/// Whether the user accepts the wait while the driver compiles PTX. The driver keeps what it compiled for later runs.
bool may_compile() {
  const char* value = std::getenv("STREW_COMPILE_PTX");  // NOLINT(concurrency-mt-unsafe): nothing of ours sets it.
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

int current_device() {
  int index = 0;
  check(cudaGetDevice(&index), "starting");
  return index;
}

OnDevice::OnDevice(int index, std::nothrow_t /*unused*/) noexcept {
  int chosen = 0;
  if (!went_well(cudaGetDevice(&chosen)) || chosen == index) return;
  had_context_ = thread_has_context();
  if (went_well(cudaSetDevice(index))) to_restore_ = chosen;
}

OnDevice::OnDevice(int index) : OnDevice(index, std::nothrow) {
  if (!to_restore_ && current_device() != index) check(cudaSetDevice(index), "starting");
}

/// Choosing a device makes a context on it, of some hundred megabytes. A thread that had used no device is therefore
/// left with none, and not sent to device 0, which the program may never mean to use.
OnDevice::~OnDevice() {
  if (!to_restore_) return;
  if (had_context_) {
    went_well(cudaSetDevice(*to_restore_));
  } else {
    leave_context();
  }
}

bool was_forked() {
  const pid_t first = starter;
  return first != 0 && first != ::getpid();
}

void fail(cudaError_t status, std::string_view action) {
  cudaGetLastError();  // Clears the error, for which a later job's first launch would be blamed.
  const std::string cause = "the GPU failed while " + std::string(action) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw DeviceFull(cause);
  has_failed = true;
  throw DeviceError(cause);
}

DeviceInfo find_device(int index) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); !went_well(status) || count == 0) return no_device(status);
  // A forked child inherits the runtime's count of devices, but not their use.
  if (was_forked()) return {std::nullopt, kForked};
  starter = ::getpid();
  if (index < 0 || index >= count) return {std::nullopt, no_such_device(index, count)};
  if (std::string failure = lasting_failure(index); !failure.empty()) return unusable(std::move(failure));
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, index); !went_well(status))
    return unusable(cudaGetErrorString(status));
  const Device device{properties.name, properties.major, properties.minor, properties.totalGlobalMem};
  const Fit fit = fit_of(device.major * 10 + device.minor, architectures_in(STREW_ARCHITECTURES), cuda_versions());
  if (!fit.why_none.empty()) return unusable(device.name + " cannot be used: " + fit.why_none);
  return {device, "", may_compile() ? "" : fit.why_compiles};
}

std::size_t memory_in_use(int index) {
  const OnDevice on_device(index);
  std::size_t unused = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), "counting its memory");
  return total - unused;
}

}  // namespace strew::cuda
