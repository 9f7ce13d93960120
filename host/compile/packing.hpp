// `arrange: packed`: a choice of sites from the widest lattice that has enough, and the Metropolis sweeps that loosen
// it.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/metropolis_sweep.hpp"

namespace strew::compile {

struct Packing {
  rules::MetropolisSweep metropolis_sweeps;
  std::vector<rules::Particle> particles;
  std::span<rules::Site> sites;  // The layer's sites, which the sweeps move.

  /// Moves each site to where its particle has ended up.
  void settle() {
    for (const rules::Particle& particle : particles) sites[particle.slot].at = rules::to_units<double>(particle.at);
    particles = {};
  }
};

/// Gives sites to the slots of a `count` layer. Slots that get no site draw at random, as do all retries.
Packing pack(Arena& arena, const model::Scene& scene, std::size_t index, double zone_area, rules::Layer& compiled);

}  // namespace strew::compile
