// Shaking a packed layer, on each fast back end.
#pragma once

#include <span>

#include "kernels/rules/metropolis_sweep.hpp"

namespace strew {

namespace cpu {
void metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                       std::span<rules::Particle> particles);
}  // namespace cpu

namespace cuda {
/// Throws DeviceError.
void metropolis_sweeps(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                       std::span<rules::Particle> particles);
}  // namespace cuda

}  // namespace strew
