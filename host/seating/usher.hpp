// Seating with seat pins, and with guests who have assets of their own.
//
// The search in assign.hpp takes all seats and all guests to be alike. So the parties for whom that is false get their
// seats first, one by one and by their true footprints, and the search then seats the rest about them.
#pragma once

#include "host/seating/assign.hpp"
#include "host/seating/bodies.hpp"

namespace strew::seating {

/// The most guests of a link in which anyone has a `seat` or a `kind`.
inline constexpr Index kMaxRun = 256;

/// As `assign`, which it is if no guest has a `seat` or a `kind`. A guest with a `seat` has a `pin`.
std::vector<Seat> usher(std::span<const Table> tables, std::span<const Guest> guests, Bodies& bodies,
                        std::uint64_t seed);

}  // namespace strew::seating
