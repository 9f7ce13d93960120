// Layers in device memory.
#pragma once

#include "kernels/cuda/runtime/device_memory.hpp"
#include "kernels/cuda/runtime/span_packer.hpp"
#include "kernels/rules/layer.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::rules {
struct RowFormat;
}  // namespace strew::rules

namespace strew::scenes {
struct SceneProgram;
}  // namespace strew::scenes

namespace strew::cuda {

/// Copies what was packed for `base` to there.
void upload_async(const SpanPacker& packer, std::byte* base, const Stream& stream);

/// A layer with all its arrays on the device. Those that `lookup` does not find there go up, into one allocation.
class DeviceLayer {
 public:
  DeviceLayer(const rules::Layer& layer, const Stream& stream, const SpanPacker::Lookup& lookup = {});

  /// The layer with its spans pointing at device memory, for kernels to take by value.
  const rules::Layer& view() const { return view_; }

 private:
  DeviceBuffer<std::byte> memory_;
  rules::Layer view_;
};

/// Uploads the view's arrays, points its spans at the copies, and returns their memory.
DeviceBuffer<std::byte> upload_arrays(rules::MetropolisSweep& sweep, const Stream& stream);
DeviceBuffer<std::byte> upload_arrays(rules::RowFormat& format, const Stream& stream);
DeviceBuffer<std::byte> upload_arrays(scenes::SceneProgram& program, const Stream& stream);

}  // namespace strew::cuda
