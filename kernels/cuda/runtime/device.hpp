// Finding the CUDA device, and the errors that it gives. A build without nvcc has these functions too, and finds no
// device.
#pragma once

#include <cstddef>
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
  std::optional<Device> device;  // The device that runs use: the first that CUDA_VISIBLE_DEVICES shows.
  std::string why_none;
};

/// Starts the driver, which can take a good part of a second.
DeviceInfo find_device();

/// The bytes in use by all programs on the device.
std::size_t memory_in_use();

}  // namespace strew::cuda
