// The tables as the search sees them: runs of seats, whole-number places and neighbours.
#pragma once

#include "host/seating/assign.hpp"
#include "host/seating/index.hpp"

namespace strew::seating {

/// A longest run of adjacent usable seats. Any parties fit in it whose sizes add up to no more than its length.
struct Stretch {
  Index table = 0;
  Index first_seat = 0;  ///< At a closed table the run may go on past the last seat.
  Index length = 0;
};

struct Site {
  std::int64_t x = 0, y = 0;  ///< `kPitchWeight` units make the usual distance between neighbouring tables.
  Index longest = 0;          ///< The length of the table's longest stretch.
  std::vector<Index> stretches;
  std::vector<Index> neighbours;  ///< The nearest tables, nearest first.
};

struct Hall {
  std::vector<Site> sites;  ///< One per table.
  std::vector<Stretch> stretches;
  Index seats = 0;    ///< The number of usable seats.
  Index longest = 0;  ///< The length of the longest stretch.
};

Hall hall_of(std::span<const Table> tables);

}  // namespace strew::seating
