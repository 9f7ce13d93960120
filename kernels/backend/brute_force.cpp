#include "kernels/backend/brute_force.hpp"

#include <algorithm>

namespace strew {

Outcome outcome_of(std::span<const rules::SlotOutcome> outcomes, std::string_view engine) {
  Outcome outcome{
      PageBuffer<Placement>(static_cast<std::size_t>(std::ranges::count_if(outcomes, &rules::SlotOutcome::placed))),
      {},
      engine};
  Placement* next = outcome.placements.data();
  for (std::uint32_t slot = 0; slot < outcomes.size(); ++slot) {
    if (outcomes[slot].placed) *next++ = {outcomes[slot].at, slot, outcomes[slot].draw};
    if (outcomes[slot].reason != rules::Reason::kNone) outcome.refusals.push_back({slot, outcomes[slot].reason});
  }
  return outcome;
}

}  // namespace strew
