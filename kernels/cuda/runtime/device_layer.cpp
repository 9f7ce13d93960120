#include "kernels/cuda/runtime/device_layer.hpp"

#include "kernels/cuda/runtime/span_packer.hpp"

namespace strew::cuda {
namespace {

/// Uploads every array of the view, points the view at the copies, and returns their memory.
template <typename View>
DeviceBuffer<std::byte> upload(View& view, const Stream& stream) {
  View measured = view;
  SpanPacker measurer(nullptr);
  measurer.pack(measured);
  DeviceBuffer<std::byte> memory(measurer.size());
  SpanPacker packer(memory.data());
  packer.reserve(measurer.size());
  packer.pack(view);
  assert(packer.size() == memory.size());
  stream.upload_async(memory.data(), packer.bytes());
  return memory;
}

}  // namespace

DeviceLayer::DeviceLayer(const rules::Layer& layer, const Stream& stream) : view_(layer) {
  memory_ = upload(view_, stream);
}

DeviceLayers::DeviceLayers(std::span<const rules::Layer> layers, const Stream& stream)
    : layers_{layers.data(), static_cast<std::uint32_t>(layers.size())} {
  memory_ = upload(layers_, stream);
}

DeviceBuffer<std::byte> upload_arrays(rules::MetropolisSweep& sweep, const Stream& stream) {
  return upload(sweep, stream);
}

}  // namespace strew::cuda
