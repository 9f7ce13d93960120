// Many layers of a few slots each, at once.
#pragma once

#include <span>
#include <vector>

#include "kernels/backend/engine.hpp"
#include "kernels/rules/brute_force.hpp"

namespace strew {

/// `outcomes` has one for each slot.
Outcome outcome_of(std::span<const rules::SlotOutcome> outcomes, std::string_view engine);

namespace cpu {
/// `outcomes` has one for each slot.
void place_by_brute_force(const rules::Layer& layer, std::span<rules::SlotOutcome> outcomes);
}  // namespace cpu

namespace cuda {
/// In one launch. Returns the fates of one layer's slots after another's.
std::vector<rules::SlotOutcome> place_by_brute_force(std::span<const rules::Layer> layers);
}  // namespace cuda

}  // namespace strew
