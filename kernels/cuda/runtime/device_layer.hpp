// Layers in device memory.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"
#include "kernels/rules/layer.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::cuda {

/// A layer with all its arrays in one allocation on the device.
class DeviceLayer {
 public:
  DeviceLayer(const rules::Layer& layer, const Stream& stream);

  /// The layer with its spans pointing at device memory, for kernels to take by value.
  const rules::Layer& view() const { return view_; }

 private:
  DeviceBuffer<std::byte> memory_;
  rules::Layer view_;
};

/// Many layers, and the array of them, in one allocation. An array that they share is stored once.
class DeviceLayers {
 public:
  DeviceLayers(std::span<const rules::Layer> layers, const Stream& stream);

  const rules::Layer* data() const { return layers_.data; }

 private:
  DeviceBuffer<std::byte> memory_;
  rules::Span<rules::Layer> layers_;
};

/// Uploads the sweep's arrays, points its spans at the copies, and returns their memory.
DeviceBuffer<std::byte> upload_arrays(rules::MetropolisSweep& sweep, const Stream& stream);

}  // namespace strew::cuda
