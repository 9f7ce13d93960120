// Look-ahead: many attempts of the open slots against a placed set that stands still, for the host's resolver and for
// naming refusals.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cpu/buckets/placed_set.hpp"

namespace strew::cpu {

/// Implements `Engine::look_ahead`. `slots` ascend.
std::vector<rules::DrawnCandidate> look_ahead(const PlacedSet& placed, std::span<const std::uint32_t> slots,
                                              std::uint32_t first, std::uint32_t attempts);

/// The reason for each open slot's refusal, once the budget is spent. `slots` ascend.
std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots);

}  // namespace strew::cpu
