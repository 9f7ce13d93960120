#include "kernels/cuda/runtime/device_layer.hpp"

#include "kernels/backend/scene_program.hpp"
#include "kernels/rules/row.hpp"

namespace strew::cuda {
namespace {

/// Uploads every array of the view, points the view at the copies, and returns their memory.
template <typename View>
DeviceBuffer<std::byte> upload(View& view, const Stream& stream, const SpanPacker::Lookup& lookup = {}) {
  View measured = view;
  SpanPacker measurer(nullptr, lookup);
  measurer.pack(measured);
  DeviceBuffer<std::byte> memory(measurer.size());
  SpanPacker packer(memory.data(), lookup);
  packer.pack(view);
  assert(packer.size() == memory.size());
  upload_async(packer, memory.data(), stream);
  return memory;
}

}  // namespace

void upload_async(const SpanPacker& packer, std::byte* base, const Stream& stream) {
  for (const SpanPacker::Piece& piece : packer.pieces()) stream.upload_async(base + piece.offset, piece.bytes);
}

DeviceLayer::DeviceLayer(const rules::Layer& layer, const Stream& stream, const SpanPacker::Lookup& lookup)
    : view_(layer) {
  memory_ = upload(view_, stream, lookup);
}

DeviceBuffer<std::byte> upload_arrays(scenes::SceneProgram& program, const Stream& stream) {
  return upload(program, stream);
}

DeviceBuffer<std::byte> upload_arrays(rules::MetropolisSweep& sweep, const Stream& stream) {
  return upload(sweep, stream);
}

DeviceBuffer<std::byte> upload_arrays(rules::RowFormat& format, const Stream& stream) { return upload(format, stream); }

}  // namespace strew::cuda
