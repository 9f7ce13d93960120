// The entry points of the brute-force engine on each back end. `kernels/rules/brute_force.hpp` has the algorithm.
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

namespace cuda {
/// Places all the layers in one launch, a thread to each. Returns the outcomes of one layer's slots after another's.
std::vector<rules::SlotOutcome> place_by_brute_force(std::span<const rules::Layer> layers);
}  // namespace cuda

}  // namespace strew
