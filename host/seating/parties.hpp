// The guests as the search sees them: parties that move as one.
#pragma once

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
  Index size = 0;
  Index pin = kNoIndex;
  Index pinned_guests = 0;     ///< The members who carry the pin themselves.
  Index group = kNoIndex;      ///< The first group with the largest share.
  std::vector<Share> shares;   ///< By group.
  std::vector<Index> avoids;   ///< Parties, ascending, whichever side named the other.
  std::vector<Index> members;  ///< Guests, ascending.
};

struct PartyList {
  std::vector<Party> parties;              ///< In the order of their first guests.
  std::vector<std::vector<Index>> groups;  ///< The parties with a share in each.
};

PartyList parties_among(std::span<const Guest> guests);

}  // namespace strew::seating
