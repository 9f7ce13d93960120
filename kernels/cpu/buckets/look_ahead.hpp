// Many attempts of the open slots against a placed set that stands still: for the resolver, and for refusals.
#pragma once

#include "kernels/backend/engine.hpp"
#include "kernels/cpu/buckets/placed_set.hpp"

namespace strew::cpu {

/// As `Engine::look_ahead`. The slots ascend, here and below.
std::vector<rules::DrawnCandidate> look_ahead(const PlacedSet& placed, std::span<const std::uint32_t> slots,
                                              std::uint32_t first, std::uint32_t attempts);

/// Once the budget is spent.
std::vector<RefusedSlot> name_refusals(const PlacedSet& placed, std::span<const std::uint32_t> slots);

}  // namespace strew::cpu
