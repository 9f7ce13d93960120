// The Metropolis sweep: hard-disk Monte Carlo (Metropolis and others, 1953), in parallel by graph colouring. Each sweep
// offers every particle one small random move, which is taken if it keeps every rule.
//
// Invariant: no move makes a legal particle illegal, unless it eases an overlap. Only mixed sizes start with overlaps,
// where large particles are neighbours on a lattice that is spaced for the mean size. No particle strays more than
// `max_displacement` from its lattice site, which is so little that two particles of one colour can never meet. They
// can therefore move in any order, or at once, with the same result.
//
// It exists because dart throwing jams well below the density of a packed layer. Such a layer starts as a lattice, and
// the sweeps melt the pattern.
#pragma once

#include "kernels/rules/verdict.hpp"

namespace strew::rules {

struct Particle {
  Position at;
  float radius = 0;  // The particle's share of the distance between footprints.
  std::uint32_t slot = 0;
};

struct MetropolisSweep {
  Span<std::uint32_t> colour_ends;  // Particles are sorted by colour. Where each colour ends.
  Span<std::uint32_t> neighbours;   // `width` for each particle. Missing ones come last, as `kNoBody`.
  std::uint32_t width = 0;
  std::uint32_t sweeps = 0;
  std::uint32_t envelope = 0;   // A round footprint that holds every object of the layer.
  double max_displacement = 0;  // How far a particle may stray from its site.
  double step = 0;              // The longest move along each axis.
  double long_step = 0;         // The same for every other move. It is longer where a mask leaves some parts sparse.
  bool may_overlap = false;
  std::uint16_t tests = 0xFFFF;  // The bits of a cell class that can stop a move.
};

/// Calls `visit(sweep, first particle, count)` for each colour of each sweep, on the host.
template <typename Visit>
void for_each_colour(const MetropolisSweep& plan, Visit visit) {
  for (std::uint32_t sweep = 0; sweep < plan.sweeps; ++sweep) {
    std::uint32_t first = 0;
    for (const std::uint32_t end : plan.colour_ends) {
      assert(end >= first);
      visit(sweep, first, end - first);
      first = end;
    }
  }
}

/// Particles keep this many times their distance. That is far more than the rules' own slack, so the rules accept every
/// layout of the sweeps.
constexpr double kPackingRoom = 1 + 5 * static_cast<double>(kSlack);

/// True if any object of the layer could stand at the site, moved to `at`.
STREW_OUT_OF_LINE bool has_room(const Layer& layer, std::uint32_t footprint, const Slot& slot, const Site& site,
                                Position at) {
  const Body upright{.at = at,
                     .facing = direction<float>(layer.slots.yaw.min + site.yaw),
                     .scale = layer.slots.max_scale,
                     .footprint = static_cast<std::uint16_t>(footprint)};
  const GroundedPose grounded =
      grounded_on(layer, upright, floor_for(layer, slot, &site, at, 0), layer.ground_constraints.heights_matter);
  return passes_static(layer, Pose{slot, {}, grounded, kTrialDraw});
}

/// How far a particle at some place overlaps its neighbours.
struct Overlap {
  double energy = 0;  // The sum of the squared depths.
  Vec<double> push;   // The sum of the shortest ways out.
};

/// The search ends once the energy is over `limit`.
STREW_INLINE Overlap overlap_at(const Layer& layer, const MetropolisSweep& plan, const Particle* particles,
                                std::uint32_t index, Position at, double limit) {
  Overlap overlap;
  const std::uint32_t* neighbours = plan.neighbours.data + std::size_t{index} * plan.width;
  for (std::uint32_t i = 0; i < plan.width && neighbours[i] != kNoBody; ++i) {
    const Particle& other = particles[neighbours[i]];
    const Vec<double> offset = to_units<double>(at - other.at);
    const double min_distance =
        static_cast<double>(max(layer.pair_constraint.pivot_gap, particles[index].radius + other.radius)) *
        kPackingRoom;
    if (dot(offset, offset) > min_distance * min_distance) continue;
    if (limit == 0) return {kInfinity, {}};
    // The depth is overstated, so that pushes end overlaps and do not only shrink them.
    const double distance = max(length(offset), 1e-6 * min_distance);
    const double depth = 1.002 * min_distance - distance;
    overlap = {overlap.energy + depth * depth, overlap.push + offset * (depth / distance)};
    if (overlap.energy > limit) break;
  }
  return overlap;
}

/// Proposes a move for one particle, and makes the move if it is legal or eases the particle's overlaps.
STREW_HOST_DEVICE void offer_move(const Layer& layer, const MetropolisSweep& plan, Particle* particles,
                                  std::uint32_t index, std::uint32_t sweep) {
  assert((std::size_t{index} + 1) * plan.width <= plan.neighbours.size);
  Particle& particle = particles[index];
  const Words words = random_words(layer.slots.key, Stream::kMove, particle.slot, sweep);
  Vec<double> move = Vec<double>{2 * fraction_of(words.a) - 1, 2 * fraction_of(words.b) - 1} *
                     (words.c % 2 == 0 ? plan.step : plan.long_step);
  Overlap before;
  if (plan.may_overlap) before = overlap_at(layer, plan, particles, index, particle.at, kInfinity);
  if (before.energy > 0 && words.c % 4 != 0) move = before.push * (0.5 + fraction_of(words.d));
  const Position at = particle.at + to_ticks(move);
  if (overlap_at(layer, plan, particles, index, at, before.energy).energy > before.energy) return;
  const Site& site = layer.slots.sites[particle.slot];
  const Vec<double> strayed = to_units<double>(at) - site.at;
  if (dot(strayed, strayed) > plan.max_displacement * plan.max_displacement) return;
  const CellClass cell_class = cell_class_for(layer.static_constraints.grid, at,
                                              layer.footprints.list[plan.envelope].outer * layer.slots.max_scale);
  if ((cell_class.bits & plan.tests) == 0 ||
      has_room(layer, plan.envelope, any_slot_at(layer.slots, particle.slot), site, at))
    particle.at = at;
}

}  // namespace strew::rules
