#include "host/seating/greedy.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "host/seating/weights.hpp"

namespace strew::seating {
namespace {

struct Progress {
  Index left = 0;             ///< Guests still to come.
  std::vector<Index> tables;  ///< In the order taken.
};

std::vector<Index> in_seating_order(const Plan& plan, const std::vector<Progress>& groups) {
  const auto rank = [&](Index index) {
    const Party& party = plan.party(index);
    const std::int64_t group_size = party.group == kNoIndex ? 0 : groups[party.group].left;
    const bool anchored = party.group != kNoIndex && !groups[party.group].tables.empty();
    return std::tuple(!anchored, -group_size, party.group, -std::int64_t{party.size}, -std::ssize(party.avoids), index);
  };
  std::vector<Index> order = plan.waiting();
  std::ranges::sort(order, {}, rank);
  return order;
}

/// The group's latest tables and their neighbours, and the best fits anywhere for the party and for all who are left.
std::vector<Index> candidates_for(const Plan& plan, Index party, const Progress& group) {
  constexpr std::size_t kLatestTables = 4;
  constexpr std::size_t kStretchesPerTable = 16;
  std::vector<Index> found;
  const auto add = [&](Index table) {
    const std::vector<Index>& stretches = plan.hall().sites[table].stretches;
    for (std::size_t i = 0; i < std::min(stretches.size(), kStretchesPerTable); ++i) found.push_back(stretches[i]);
  };
  for (const Index table : std::span(group.tables).last(std::min(group.tables.size(), kLatestTables))) {
    add(table);
    for (const Index neighbour : plan.hall().sites[table].neighbours) add(neighbour);
  }
  found.push_back(plan.find_room(party, std::min(group.left, plan.max_room())));
  found.push_back(plan.find_room(party, plan.party(party).size));
  return found;
}

/// The score with the party in the stretch, looking ahead to how many of the `left` could follow it.
std::int64_t promise(Plan& plan, Index party, Index stretch, Index left) {
  const Index room = plan.room(stretch);
  const std::size_t mark = plan.mark();
  plan.move(party, stretch);
  const std::int64_t score = plan.score();
  plan.undo_to(mark);
  return score + (room >= left ? kTableWeight + (room == left ? kRowWeight : 0) : kTableWeight / 2 * room / left);
}

Index best_stretch(Plan& plan, Index party, const Progress& group) {
  Index best = kNoIndex;
  std::int64_t max = std::numeric_limits<std::int64_t>::min();
  for (const Index stretch : candidates_for(plan, party, group)) {
    if (stretch == kNoIndex || !plan.admits(party, stretch)) continue;
    const std::int64_t value = promise(plan, party, stretch, group.left);
    if (value <= max) continue;
    max = value;
    best = stretch;
  }
  return best;
}

void seat_party(Plan& plan, Index index, std::vector<Progress>& groups) {
  const Party& party = plan.party(index);
  const bool grouped = party.group != kNoIndex;
  const Index stretch = grouped ? best_stretch(plan, index, groups[party.group]) : plan.find_room(index, party.size);
  if (grouped) groups[party.group].left -= party.size;
  if (stretch == kNoIndex) return;
  plan.move(index, stretch);
  for (const Share& share : party.shares) {
    std::vector<Index>& tables = groups[share.group].tables;
    if (tables.empty() || tables.back() != plan.table_of(index)) tables.push_back(plan.table_of(index));
  }
}

}  // namespace

void seat_greedily(Plan& plan) {
  std::vector<Progress> groups(plan.list().groups.size());
  for (Index group = 0; group < groups.size(); ++group) groups[group].tables = plan.list().held_tables[group];
  for (const Index index : plan.waiting()) {
    if (const Party& party = plan.party(index); party.group != kNoIndex) groups[party.group].left += party.size;
  }
  for (const bool pinned : {true, false}) {
    for (const Index index : in_seating_order(plan, groups)) {
      if ((plan.party(index).pin != kNoIndex) == pinned) seat_party(plan, index, groups);
    }
  }
}

void fill_gaps(Plan& plan) {
  std::vector<Index> order = plan.waiting();
  std::ranges::sort(order, {}, [&](Index index) { return std::pair(-std::int64_t{plan.party(index).size}, index); });
  for (const Index index : order) {
    const Index stretch = plan.find_room(index, plan.party(index).size);
    if (stretch != kNoIndex) plan.move(index, stretch);
  }
}

}  // namespace strew::seating
