#include "host/reference.hpp"

#include <algorithm>

#include "kernels/body_hash.hpp"

namespace strew {

Outcome place_by_reference(const rules::Layer& layer, const RoundListener& on_round) {
  std::vector<std::uint32_t> open;
  for (std::uint32_t slot = 0; slot < layer.slots.count; ++slot) {
    if (!rules::first_draw_decides_existence(layer) ||
        rules::passes_screen(layer, rules::draw(layer.slots, slot, 0), 0)) {
      open.push_back(slot);
    }
  }

  BodyHash placed(layer);
  std::vector<Placement> placements;
  for (std::uint32_t attempt = 0; attempt < rules::attempt_budget(layer) && !open.empty(); ++attempt) {
    std::vector<rules::Candidate> round;
    round.reserve(open.size());
    for (const std::uint32_t slot : open) round.push_back(rules::draw(layer.slots, slot, attempt));
    std::ranges::sort(round, {}, rules::order_of);
    open.clear();
    for (const rules::Candidate& candidate : round) {
      if (!placed.crowds(candidate, rules::crowding_at(layer, attempt)) &&
          rules::passes_screen(layer, candidate, attempt)) {
        placed.add(candidate);
        placements.push_back({candidate.at, candidate.slot, attempt});
      } else {
        open.push_back(candidate.slot);
      }
    }
    on_round(attempt, placements.size(), open.size());
  }

  Outcome outcome{PageBuffer<Placement>(placements.size()), {}};
  std::ranges::sort(placements, {}, &Placement::slot);
  std::ranges::copy(placements, outcome.placements.data());
  if (layer.slots.request == rules::Request::kFill) return outcome;
  std::ranges::sort(open);
  const auto overlaps = [&](const rules::Candidate& candidate) {
    return placed.crowds(candidate, rules::overlap_only(layer));
  };
  for (const std::uint32_t slot : open)
    outcome.refusals.push_back({slot, rules::refusal_reason(layer, slot, overlaps)});
  return outcome;
}

}  // namespace strew
