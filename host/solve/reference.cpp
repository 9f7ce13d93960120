#include "host/solve/reference.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/backend/body_hash.hpp"

namespace strew {

Outcome place_by_reference(const rules::Layer& layer, const RoundListener& on_round) {
  assert(layer.static_constraints.grid.cell_classes.empty());
  std::vector<std::uint32_t> open;
  for (std::uint32_t slot = 0; slot < layer.slots.count; ++slot) {
    if (!rules::first_draw_decides_existence(layer) || rules::passes_static(layer, rules::pose_of(layer, slot, 0)))
      open.push_back(slot);
  }

  BodyHash placed(layer);
  std::vector<Placement> placements;
  for (std::uint32_t attempt = 0; attempt < rules::attempt_budget(layer) && !open.empty(); ++attempt) {
    std::vector<std::uint64_t> round;
    round.reserve(open.size());
    for (const std::uint32_t slot : open)
      round.push_back(rules::order_of(rules::draw_candidate(layer, slot, attempt).candidate));
    std::ranges::sort(round);
    open.clear();
    for (const std::uint64_t order : round) {
      const rules::Pose pose = rules::pose_of(layer, rules::low_word(order), attempt);
      if (!placed.conflicts(pose.grounded.body, rules::pair_constraint_at(layer, attempt)) &&
          rules::passes_static(layer, pose)) {
        placed.add(pose.grounded.body);
        placements.push_back({pose.candidate.at, pose.slot.index, pose.draw});
      } else {
        open.push_back(pose.slot.index);
      }
    }
    on_round(attempt, placements.size(), open.size());
  }

  Outcome outcome{PageBuffer<Placement>(placements.size()), {}, "reference"};
  std::ranges::sort(placements, {}, &Placement::slot);
  std::ranges::copy(placements, outcome.placements.data());
  if (layer.slots.saturates) return outcome;
  std::ranges::sort(open);
  const auto overlaps = [&](const rules::Body& body) { return placed.conflicts(body, rules::overlap_only(layer)); };
  for (const std::uint32_t slot : open)
    outcome.refusals.push_back({slot, rules::refusal_reason(layer, slot, overlaps)});
  return outcome;
}

void metropolis_sweeps_by_reference(const rules::Layer& layer, const rules::MetropolisSweep& metropolis_sweeps,
                                    std::span<rules::Particle> particles) {
  for (std::uint32_t sweep = 0; sweep < metropolis_sweeps.sweeps; ++sweep) {
    for (std::uint32_t i = 0; i < particles.size(); ++i)
      rules::offer_move(layer, metropolis_sweeps, particles.data(), i, sweep);
  }
}

}  // namespace strew
