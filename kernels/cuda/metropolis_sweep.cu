// The Metropolis sweeps on the device: a launch for each colour, with a thread for each particle.
#include "kernels/backend/metropolis_sweep.hpp"
#include "kernels/cuda/common/hard_cases.hpp"
#include "kernels/cuda/runtime/device_layer.hpp"

namespace strew::cuda {
namespace {

/// A launch takes about as long as so many moves do, however few it makes.
constexpr std::uint32_t kMovesPerLaunch = 4096;

struct OfferMove {
  rules::Layer layer;
  rules::MetropolisSweep plan;
  rules::Particle* particles;
  std::uint32_t sweep;

  __device__ void operator()(std::uint32_t i) const { rules::offer_move(layer, plan, particles, i, sweep); }
};

}  // namespace

void run_metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& plan,
                           std::span<rules::Particle> particles) {
  const Stream stream;
  const DeviceLayer device_layer(layer, stream);
  const DeviceBuffer<rules::Particle> device_particles(particles.size());
  stream.upload_async<rules::Particle>(device_particles.data(), particles);
  rules::MetropolisSweep view = plan;
  const DeviceBuffer<std::byte> arrays = upload_arrays(view, stream);
  // Only so many moves are ever queued, since a stop has to wait for them.
  const std::uint32_t lanes = lanes_per_hard_case(layer);
  const std::uint32_t at_once = hard_cases_at_once(layer) / lanes;
  std::uint32_t queued = 0;
  rules::for_each_colour(plan, [&](std::uint32_t sweep, std::uint32_t first, std::uint32_t count) {
    for (std::uint32_t done = 0; done < count; done += at_once) {
      if (queued >= at_once) {
        stream.wait();
        queued = 0;
      }
      obey_cancel_gate();
      const std::uint32_t moves = std::min(count - done, at_once);
      const OfferMove offer{device_layer.view(), view, device_particles.data(), sweep};
      spread_async(stream, first + done, moves, lanes, offer);
      queued += std::max(moves, kMovesPerLaunch);
    }
  });
  stream.download(particles, device_particles.data());
}

}  // namespace strew::cuda
