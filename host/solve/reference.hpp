#pragma once

#include "host/solve/resolver.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew {

/// The rule itself, as a plain loop. Every other back end must give the same.
Outcome place_by_reference(const rules::Layer& layer, const RoundListener& on_round);

void metropolis_sweeps_by_reference(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                                    std::span<rules::Particle> particles);

}  // namespace strew
