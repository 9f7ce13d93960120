// Trial draws for a layer that meets earlier ones on the device.
#include "kernels/cuda/resident/store.hpp"
#include "kernels/cuda/runtime/launch.hpp"

namespace strew::cuda {
namespace {

struct RunTrial {
  rules::Layer layer;
  std::uint32_t trials;
  rules::Finding* findings;

  __device__ void operator()(std::uint32_t i) const { findings[i] = rules::finding_of(layer, i, trials); }
};

}  // namespace

void Store::run_trials(const rules::Layer& layer, std::span<rules::Finding> findings) {
  const OnDevice on_device(device_);
  const Stream stream;
  const DeviceLayer device_layer(layer, stream, lookup());
  const DeviceBuffer<rules::Finding> found(findings.size());
  const auto trials = static_cast<std::uint32_t>(findings.size());
  for_each_async<1>(stream, {trials}, RunTrial{device_layer.view(), trials, found.data()});
  stream.download(findings, found.data());
}

}  // namespace strew::cuda
