// The guests as the search sees them: parties that move as one.
#pragma once

#include <algorithm>

#include "host/seating/assign.hpp"
#include "host/seating/index.hpp"

namespace strew::seating {

/// So many guests of one group.
struct Share {
  Index group = 0;
  Index count = 0;
};

/// A link, or a guest who has none.
struct Party {
  Index size = 0;  ///< In seats. 0 if the party is left out of the search.
  Index pin = kNoIndex;
  Index pinned_guests = 0;      ///< The members who carry the pin themselves.
  Index group = kNoIndex;       ///< The first group with the largest share.
  std::vector<Share> shares;    ///< By group.
  std::vector<Index> avoids;    ///< Parties, ascending, whichever side named the other.
  std::vector<Index> members;   ///< Guests, ascending.
  Index held_table = kNoIndex;  ///< Where a party that is left out sits.
  std::vector<Index> barred;    ///< The held tables of the parties that it avoids, ascending.

  bool may_sit_at(Index table) const {
    return (pin == kNoIndex || pin == table) && !std::ranges::binary_search(barred, table);
  }
};

struct PartyList {
  std::vector<Party> parties;                   ///< In the order of their first guests.
  std::vector<std::vector<Index>> groups;       ///< The parties of the search with a share in each.
  std::vector<std::vector<Index>> held_tables;  ///< By group, where its parties that are left out sit.
};

PartyList parties_among(std::span<const Guest> guests, std::span<const Claim> claims = {});

}  // namespace strew::seating
