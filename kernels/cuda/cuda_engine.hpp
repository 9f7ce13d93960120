// The CUDA back end. A build without nvcc has these functions too, and finds no device.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/backend/engine.hpp"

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

/// An engine needs at most this much device memory for each slot. A `fill` of points takes about a sixth of it.
constexpr std::size_t kBytesPerSlot = 200;

struct Device {
  std::string name;
  int major = 0;
  int minor = 0;
  std::size_t memory = 0;
};

struct DeviceInfo {
  std::optional<Device> device;  // The one that runs use: the first that CUDA_VISIBLE_DEVICES shows.
  std::string why_none;
};

/// Starts the driver, which can take a good part of a second.
DeviceInfo find_device();

/// In bytes, by all programs on the device.
std::size_t memory_in_use();

/// Copies the layer to the device. It and its engine throw DeviceError.
std::unique_ptr<Engine> make_engine(const rules::Layer& layer);

}  // namespace strew::cuda
