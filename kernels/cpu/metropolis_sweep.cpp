// The Metropolis sweep on the CPU: one parallel loop for each colour.
#include "kernels/backend/metropolis_sweep.hpp"

#include "kernels/core/parallel.hpp"

namespace strew::cpu {

void run_metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& plan,
                           std::span<rules::Particle> particles) {
  rules::for_each_colour(plan, [&](std::uint32_t sweep, std::uint32_t first, std::uint32_t count) {
    assert(first + count <= particles.size());
    parallel_chunks(count, 2048, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        rules::offer_move(layer, plan, particles.data(), first + static_cast<std::uint32_t>(i), sweep);
    });
  });
}

}  // namespace strew::cpu
