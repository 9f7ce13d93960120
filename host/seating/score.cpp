#include <map>
#include <utility>

#include "host/seating/assign.hpp"
#include "host/seating/spread.hpp"
#include "host/seating/weights.hpp"

namespace strew::seating {
namespace {

/// The guests who follow someone of their group, given the group in each seat. A whole ring is one row.
std::int64_t followers(const std::vector<int>& groups, bool closed) {
  std::int64_t count = 0;
  for (std::size_t i = 1; i < groups.size(); ++i) count += groups[i] >= 0 && groups[i] == groups[i - 1] ? 1 : 0;
  const bool wraps = closed && !groups.empty() && groups.front() >= 0 && groups.front() == groups.back();
  return wraps && count + 1 < std::ssize(groups) ? count + 1 : count;
}

}  // namespace

std::int64_t score(std::span<const Table> tables, std::span<const Guest> guests, std::span<const Seat> seats) {
  std::int64_t total = 0;
  std::vector<std::vector<int>> groups_in_seats(tables.size());
  for (Index t = 0; t < tables.size(); ++t) groups_in_seats[t].assign(tables[t].usable.size(), -1);
  std::map<std::pair<int, Index>, std::int64_t> counts;  // By group and table.
  for (Index g = 0; g < guests.size(); ++g) {
    if (seats[g].table < 0) continue;
    total += kSeatedWeight + (guests[g].pin < 0 ? 0 : kPinnedWeight);
    groups_in_seats.at(to_index(seats[g].table)).at(to_index(seats[g].seat)) = guests[g].group;
    if (guests[g].group >= 0) ++counts[{guests[g].group, to_index(seats[g].table)}];
  }
  for (Index t = 0; t < tables.size(); ++t) total += kRowWeight * followers(groups_in_seats[t], tables[t].closed);

  const Hall hall = hall_of(tables);
  std::map<int, Spread> spreads;
  for (const auto& [key, count] : counts) {
    total += table_affinity(count);
    spreads[key.first].change(hall.sites[key.second], 1);
  }
  for (const auto& [group, spread] : spreads) total -= spread.length();
  return total;
}

}  // namespace strew::seating
