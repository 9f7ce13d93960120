#include "kernels/backend/brute_force.hpp"

#include <algorithm>

namespace strew {

Outcome outcome_of(std::span<const rules::Fate> fates, std::string_view engine) {
  Outcome outcome{
      PageBuffer<Placement>(static_cast<std::size_t>(std::ranges::count_if(fates, &rules::Fate::placed))), {}, engine};
  Placement* next = outcome.placements.data();
  for (std::uint32_t slot = 0; slot < fates.size(); ++slot) {
    if (fates[slot].placed) *next++ = {fates[slot].at, slot, fates[slot].draw};
    if (fates[slot].reason != rules::Reason::kNone) outcome.refusals.push_back({slot, fates[slot].reason});
  }
  return outcome;
}

}  // namespace strew
