// Many layers of a few slots each, at once.
#pragma once

#include <span>
#include <vector>

#include "kernels/backend/engine.hpp"
#include "kernels/rules/brute_force.hpp"

namespace strew {

/// `fates` has one for each slot.
Outcome outcome_of(std::span<const rules::Fate> fates, std::string_view engine);

namespace cpu {
/// `fates` has one for each slot.
void place_by_brute_force(const rules::Layer& layer, std::span<rules::Fate> fates);
}  // namespace cpu

namespace cuda {
/// In one launch. Returns the fates of one layer's slots after another's.
std::vector<rules::Fate> place_by_brute_force(std::span<const rules::Layer> layers);
}  // namespace cuda

}  // namespace strew
