#include "host/seating/affinity.hpp"

#include <algorithm>

#include "host/seating/weights.hpp"

namespace strew::seating {
namespace {

/// Adds or removes a share, and returns how many others of its group are there.
std::int64_t change_share(std::vector<Share>& present, Share share, std::int64_t sign) {
  const auto found = std::ranges::lower_bound(present, share.group, {}, &Share::group);
  if (found == present.end() || found->group != share.group) {
    present.insert(found, share);
    return 0;
  }
  const Index others = sign > 0 ? found->count : found->count - share.count;
  found->count = sign > 0 ? others + share.count : others;
  if (found->count == 0) present.erase(found);
  return others;
}

}  // namespace

Affinity::Affinity(const Hall& hall, std::size_t groups)
    : hall_(hall), at_table_(hall.sites.size()), in_stretch_(hall.stretches.size()), groups_(groups) {}

void Affinity::move(const Party& party, Index from, Index to) {
  if (from != kNoIndex) change(party, from, -1);
  if (to != kNoIndex) change(party, to, 1);
}

void Affinity::hold(const Party& party) {
  for (const Share share : party.shares) {
    if (change_share(at_table_[party.held_table], share, 1) == 0)
      change_spread(share.group, hall_.sites[party.held_table], 1);
  }
}

std::int64_t Affinity::total() {
  for (const Index index : stale_) {
    Group& group = groups_[index];
    total_ += group.charged;
    group.charged = group.spread.length();
    total_ -= group.charged;
    group.stale = false;
  }
  stale_.clear();
  return total_;
}

void Affinity::change(const Party& party, Index stretch, std::int64_t sign) {
  const Index table = hall_.stretches[stretch].table;
  const Site& site = hall_.sites[table];
  std::int64_t worth = kSeatedWeight * party.size + kPinnedWeight * party.pinned_guests;
  for (const Share share : party.shares) {
    const std::int64_t at_table = change_share(at_table_[table], share, sign);
    const std::int64_t in_row = site.stretches.size() == 1 ? at_table : change_share(in_stretch_[stretch], share, sign);
    worth += table_affinity(at_table + share.count) - table_affinity(at_table);
    worth += kRowWeight * (in_row > 0 ? share.count : share.count - 1);
    if (at_table == 0) change_spread(share.group, site, sign);
  }
  total_ += sign * worth;
}

void Affinity::change_spread(Index index, const Site& site, std::int64_t sign) {
  Group& group = groups_[index];
  group.spread.change(site, sign);
  if (!group.stale) stale_.push_back(index);
  group.stale = true;
}

}  // namespace strew::seating
