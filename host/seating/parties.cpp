#include "host/seating/parties.hpp"

#include <algorithm>

namespace strew::seating {
namespace {

/// Returns each guest's party.
std::vector<Index> join_links(std::span<const Guest> guests, std::span<const Claim> claims,
                              std::vector<Party>& parties) {
  std::vector<Index> party_of(guests.size());
  std::vector<Index> of_link;
  for (Index g = 0; g < guests.size(); ++g) {
    party_of[g] = count_of(parties);
    if (const Index link = to_index(guests[g].link); link != kNoIndex) {
      if (link >= of_link.size()) of_link.resize(link + 1, kNoIndex);
      if (of_link[link] == kNoIndex) of_link[link] = party_of[g];
      party_of[g] = of_link[link];
    }
    if (party_of[g] == parties.size()) parties.emplace_back();
    Party& party = parties[party_of[g]];
    party.members.push_back(g);
    const Claim claim = claims.empty() ? Claim() : claims[g];
    party.size += claim.width;
    party.held_table = to_index(claim.held.table);
    if (guests[g].pin < 0) continue;
    party.pin = to_index(guests[g].pin);
    ++party.pinned_guests;
  }
  return party_of;
}

void mirror_avoids(std::span<const Guest> guests, const std::vector<Index>& party_of, std::vector<Party>& parties) {
  for (Index g = 0; g < guests.size(); ++g) {
    for (const Index other : guests[g].avoids) {
      if (party_of[g] == party_of.at(other)) continue;
      parties[party_of[g]].avoids.push_back(party_of[other]);
      parties[party_of[other]].avoids.push_back(party_of[g]);
    }
  }
  for (Party& party : parties) {
    std::ranges::sort(party.avoids);
    party.avoids.erase(std::ranges::unique(party.avoids).begin(), party.avoids.end());
    for (const Index other : party.avoids) {
      if (parties[other].held_table != kNoIndex) party.barred.push_back(parties[other].held_table);
    }
    std::ranges::sort(party.barred);
  }
}

void count_shares(std::span<const Guest> guests, Party& party) {
  for (const Index member : party.members) {
    const Index group = to_index(guests[member].group);
    if (group == kNoIndex) continue;
    auto share = std::ranges::lower_bound(party.shares, group, {}, &Share::group);
    if (share == party.shares.end() || share->group != group) share = party.shares.insert(share, {group, 0});
    ++share->count;
  }
  if (!party.shares.empty()) party.group = std::ranges::max_element(party.shares, {}, &Share::count)->group;
}

}  // namespace

PartyList parties_among(std::span<const Guest> guests, std::span<const Claim> claims) {
  PartyList list;
  const std::vector<Index> party_of = join_links(guests, claims, list.parties);
  mirror_avoids(guests, party_of, list.parties);
  for (Index p = 0; p < list.parties.size(); ++p) {
    Party& party = list.parties[p];
    count_shares(guests, party);
    for (const Share& share : party.shares) {
      if (share.group >= list.groups.size()) list.groups.resize(share.group + 1);
      list.held_tables.resize(list.groups.size());
      if (party.size > 0) list.groups[share.group].push_back(p);
      if (party.held_table != kNoIndex) list.held_tables[share.group].push_back(party.held_table);
    }
  }
  return list;
}

}  // namespace strew::seating
