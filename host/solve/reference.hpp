// The reference loop: sequential dart throwing, also called random sequential adsorption.
//
// Invariant: a candidate is accepted exactly when it keeps every rule against all that was accepted before it, in order
// of attempt and then of priority. This loop defines strew's result. It uses no cell classes and no threads, and every
// other engine is a faster way to its bytes.
#pragma once

#include "host/solve/resolver.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew {

Outcome place_by_reference(const rules::Layer& layer, const RoundListener& on_round);

void metropolis_sweeps_by_reference(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                                    std::span<rules::Particle> particles);

}  // namespace strew
