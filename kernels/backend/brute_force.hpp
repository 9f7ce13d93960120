// The entry point of the CPU's brute-force engine. `kernels/rules/brute_force.hpp` has the algorithm.
#pragma once

#include <span>
#include <vector>

#include "kernels/backend/engine.hpp"
#include "kernels/rules/brute_force.hpp"

namespace strew {

/// Lists the placements and refusals among `outcomes`, which has one for each slot.
Outcome outcome_of(std::span<const rules::SlotOutcome> outcomes, std::string_view engine);

namespace cpu {
/// `outcomes` has one for each slot, zeroed.
void place_by_brute_force(const rules::Layer& layer, std::span<rules::SlotOutcome> outcomes);
}  // namespace cpu

}  // namespace strew
