// `arrange: packed`: a choice of sites from the widest lattice that has enough, and the Metropolis sweeps that loosen
// it.
#pragma once

#include "host/compile/arena.hpp"
#include "host/model/scene.hpp"
#include "kernels/rules/lattice.hpp"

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

rules::PackingRule packing_rule(const model::Scene& scene, std::size_t index, double zone_area,
                                const rules::Layer& compiled);

/// The steps to all lattice points less than `stride` pitches away, nearest first.
std::vector<rules::LatticePoint> steps_within(std::int64_t stride);

/// Gives sites to the slots of a `count` layer. Slots that get no site draw at random, as do all retries.
Packing pack(Arena& arena, const model::Scene& scene, std::size_t index, double zone_area, rules::Layer& compiled);

}  // namespace strew::compile
