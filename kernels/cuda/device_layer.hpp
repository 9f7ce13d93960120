#pragma once

#include "kernels/cuda/device_memory.hpp"

namespace strew::cuda {

/// A layer with all its arrays in one allocation on the device.
class DeviceLayer {
 public:
  DeviceLayer(const rules::Layer& layer, const Stream& stream);

  /// For kernels to take by value.
  const rules::Layer& view() const { return view_; }

 private:
  DeviceBuffer<std::byte> memory_;
  rules::Layer view_;
};

}  // namespace strew::cuda
