// The seating search: a greedy construction, then local search by ejection chains and threshold accepting.
//
// Invariant: every plan that the search holds keeps the hard rules (capacity, links, avoids and pins), and the work is
// counted in moves, so the result depends on the arguments alone. Seating is a search, and no dart throwing, because
// guests compete for seats that are already placed. docs/seating.md gives the rules and the score.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace strew::seating {

struct Table {
  double x = 0, y = 0;  ///< The table's place, in any unit: a group too large for one table takes neighbouring ones.
  std::vector<bool> usable;  ///< The seats in order round the table; some may be blocked.
  bool closed = true;        ///< The last seat is next to the first.
};

struct Guest {
  int group = -1;                     ///< A small dense index, or -1. One group sits together where it can.
  int link = -1;                      ///< A small dense index, or -1. One link sits in consecutive seats, all or none.
  std::vector<std::uint32_t> avoids;  ///< Guests never at the same table. Either of the two may name the other.
  int pin = -1;                       ///< The only table for this guest and their link, or -1.
  int seat = -1;                      ///< The only seat at that table, or -1. `usher` reads it, and `assign` does not.
  std::uint32_t kind = 0;             ///< A small dense index of the guest's own asset, for `usher`. 0: they have none.
};

/// What keeps a guest out of the finished seating.
enum class WhyUnseated : std::uint8_t {
  kNone,
  kFull,   ///< No seat is left.
  kLink,   ///< No run of adjacent seats is left for the guest's link.
  kAvoid,  ///< Every table with room (or the pinned table) has someone whom the link avoids.
  kPin,    ///< The guest's pinned table has no room.
  kSeat,   ///< The guest cannot be at their pinned seat.
  kRun,    ///< The guest's link cannot sit side by side at its pinned seats.
  kAsset,  ///< No free seat has room for the assets of the guest and their link.
};

struct Seat {
  int table = -1;
  int seat = -1;  ///< An index into `Table::usable`.
  WhyUnseated why_not = WhyUnseated::kNone;

  bool operator==(const Seat&) const = default;
};

/// What the search has to find for a guest.
struct Claim {
  std::uint32_t width = 1;  ///< So many seats in a row. 0 leaves the guest out, and must hold for all their link.
  Seat
      held;  ///< Where a guest who is left out sits, if anywhere. It is not `usable`, but counts for groups and avoids.
};

/// One seat per guest, fixed by the arguments alone. No link may hold an avoid or two different pins. `claims` are by
/// guest; with none, each guest asks for one seat.
std::vector<Seat> assign(std::span<const Table> tables, std::span<const Guest> guests, std::uint64_t seed,
                         std::span<const Claim> claims = {});

/// The affinity score that `assign` raises, by the weights in weights.hpp. The score does not check the hard rules.
std::int64_t score(std::span<const Table> tables, std::span<const Guest> guests, std::span<const Seat> seats);

}  // namespace strew::seating
