// The entry points of the Metropolis sweep on each back end. `kernels/rules/metropolis_sweep.hpp` has the algorithm.
#pragma once

#include <span>

#include "kernels/rules/metropolis_sweep.hpp"

namespace strew {

namespace cpu {
void run_metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& plan,
                           std::span<rules::Particle> particles);
}  // namespace cpu

namespace cuda {
/// Throws DeviceError.
void run_metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& plan,
                           std::span<rules::Particle> particles);
}  // namespace cuda

}  // namespace strew
