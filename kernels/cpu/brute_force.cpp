// The brute-force engine on one CPU thread.
#include "kernels/backend/brute_force.hpp"

namespace strew::cpu {

void place_by_brute_force(const rules::Layer& layer, std::span<rules::SlotOutcome> outcomes) {
  assert(outcomes.size() == layer.slots.count);
  std::vector<rules::Body> bodies(layer.slots.count);
  rules::BruteForceRounds(layer, bodies.data(), outcomes.data()).run();
}

}  // namespace strew::cpu
