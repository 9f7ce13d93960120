// The brute-force engine on the GPU: one thread for each layer.
#include "kernels/backend/brute_force.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

struct PlaceByBruteForce {
  const rules::Layer* layers;
  const std::uint32_t* starts;
  rules::Body* bodies;
  rules::SlotOutcome* outcomes;

  __device__ void operator()(std::uint32_t i) const {
    rules::BruteForceRounds(layers[i], bodies + starts[i], outcomes + starts[i]).run();
  }
};

}  // namespace

std::vector<rules::SlotOutcome> place_by_brute_force(std::span<const rules::Layer> layers) {
  std::vector<std::uint32_t> starts{0};
  for (const rules::Layer& layer : layers) starts.push_back(starts.back() + layer.slots.count);
  const Stream stream;
  const DeviceLayers on_device(layers, stream);
  const DeviceBuffer<std::uint32_t> device_starts(starts.size());
  const DeviceBuffer<rules::Body> bodies(starts.back());
  const DeviceBuffer<rules::SlotOutcome> device_fates(starts.back());
  stream.upload_async<std::uint32_t>(device_starts.data(), starts);
  stream.fill_bytes_async(device_fates.data(), device_fates.size(), 0);
  for_each_async<1>(stream, {static_cast<std::uint32_t>(layers.size())},
                    PlaceByBruteForce{on_device.data(), device_starts.data(), bodies.data(), device_fates.data()});
  std::vector<rules::SlotOutcome> outcomes(starts.back());
  stream.download(std::span(outcomes), device_fates.data());
  return outcomes;
}

}  // namespace strew::cuda
