// Finding the CUDA device, and the errors that it gives. A build without nvcc has these functions too, and finds no
// device.
#pragma once

#include <cstddef>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

namespace strew::cuda {

class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device has too little memory left. It can go on with a smaller job.
class DeviceFull : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

struct Device {
  std::string name;
  int major = 0;
  int minor = 0;
  std::size_t memory = 0;
};

struct DeviceInfo {
  std::optional<Device> device;
  std::string why_none;
  std::string why_compiles{};  // Why the driver would first have to compile the kernels for it. Else empty.
  bool is_unusable = false;    // With no device: the machine has a driver, so its user may expect a GPU to be used.
};

/// The device of this index among those that CUDA_VISIBLE_DEVICES shows. Starts the driver, which can take a good part
/// of a second.
DeviceInfo find_device(int index = 0);

/// While this guard lives, the calling thread works on the device of this index, whichever its program had chosen.
/// Streams, buffers and launches all go to the thread's current device.
class OnDevice {
 public:
  explicit OnDevice(int index);
  /// For destructors. If the device cannot be chosen, the calls that follow fail.
  OnDevice(int index, std::nothrow_t /*unused*/) noexcept;
  ~OnDevice();
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  std::optional<int> to_restore_;
  bool had_context_ = true;
};

/// True in a process that was forked after CUDA had started. It can neither use nor free what is on a device.
bool was_forked();

/// The bytes in use by all programs on the device.
std::size_t memory_in_use(int index = 0);

/// Gives the driver back the memory that is kept for later jobs, on every device that has been used: what the pools
/// hold unused, and the pinned staging buffers. Waits for our own streams. Never starts the driver.
void release_memory();

}  // namespace strew::cuda
