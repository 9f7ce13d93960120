// The order of the guests within a stretch.
#pragma once

#include "host/seating/plan.hpp"

namespace strew::seating {

/// The stretch's guests from its first seat on, with no gap: each link unbroken, and each group in few rows.
std::vector<Index> line_up(const Plan& plan, std::span<const Guest> guests, Index stretch);

/// Reorders a line so that the row of the group `before` comes first, and that of `after` last; either may be -1.
/// Returns how many guests that last row has.
std::size_t turn_to_neighbours(std::span<const Guest> guests, int before, int after, std::vector<Index>& line);

}  // namespace strew::seating
