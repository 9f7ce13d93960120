#include "host/seating/assign.hpp"

#include <algorithm>
#include <cassert>
#include <map>

#include "host/seating/greedy.hpp"
#include "host/seating/line_up.hpp"
#include "host/seating/search.hpp"

namespace strew::seating {
namespace {

/// The groups of the guests who hold seats, by table and seat.
using HeldGroups = std::map<std::pair<Index, Index>, int>;

/// The group of the guest who holds a seat next to one end of the stretch, past any empty ones that are not usable. -1
/// if there is none.
int group_beside(const Stretch& stretch, const Table& table, const HeldGroups& held, bool at_start) {
  const std::int64_t count = std::ssize(table.usable);
  std::int64_t seat = at_start ? std::int64_t{stretch.first_seat} - 1 : stretch.first_seat + stretch.length;
  for (; !held.empty() && (table.closed || (seat >= 0 && seat < count)); seat += at_start ? -1 : 1) {
    const auto number = static_cast<Index>((seat + count) % count);
    if (table.usable[number]) break;
    if (const auto found = held.find({stretch.table, number}); found != held.end()) return found->second;
  }
  return -1;
}

void hand_out_seats(const Plan& plan, std::span<const Table> tables, std::span<const Guest> guests,
                    std::span<const Claim> claims, std::vector<Seat>& seats) {
  HeldGroups held;
  for (Index g = 0; g < claims.size(); ++g) {
    if (claims[g].held.table >= 0)
      held[{to_index(claims[g].held.table), to_index(claims[g].held.seat)}] = guests[g].group;
  }
  for (Index s = 0; s < plan.hall().stretches.size(); ++s) {
    const Stretch& stretch = plan.hall().stretches[s];
    Index next = stretch.first_seat;
    const Table& table = tables[stretch.table];
    std::vector<Index> line = line_up(plan, guests, s);
    const std::size_t at_far_end = turn_to_neighbours(guests, group_beside(stretch, table, held, true),
                                                      group_beside(stretch, table, held, false), line);
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (i + at_far_end == line.size()) next += plan.room(s);
      assert(table.usable[next % table.usable.size()]);
      seats[line[i]] = {static_cast<int>(stretch.table), static_cast<int>(next % table.usable.size())};
      next += claims.empty() ? 1 : claims[line[i]].width;
    }
  }
}

/// After `fill_gaps`, only an avoid can keep a party from a stretch with room.
void explain_refusals(const Plan& plan, std::vector<Seat>& seats) {
  std::vector<Index> room_at(plan.hall().sites.size());
  Index max_room = 0;
  for (const Index stretch : plan.open()) {
    Index& room = room_at[plan.hall().stretches[stretch].table];
    room = std::max(room, plan.room(stretch));
    max_room = std::max(max_room, room);
  }
  const auto obstacle = [&](const Party& party) {
    if (party.pin != kNoIndex) return room_at[party.pin] >= party.size ? WhyUnseated::kAvoid : WhyUnseated::kPin;
    if (max_room == 0) return WhyUnseated::kFull;
    return max_room >= party.size ? WhyUnseated::kAvoid : WhyUnseated::kLink;
  };
  for (Index p = 0; p < plan.list().parties.size(); ++p) {
    if (plan.stretch_of(p) != kNoIndex || plan.party(p).size == 0) continue;
    for (const Index guest : plan.party(p).members) seats[guest].why_not = obstacle(plan.party(p));
  }
}

}  // namespace

std::vector<Seat> assign(std::span<const Table> tables, std::span<const Guest> guests, std::uint64_t seed,
                         std::span<const Claim> claims) {
  const Hall hall = hall_of(tables);
  const PartyList list = parties_among(guests, claims);
  Plan plan(hall, list);
  Dice dice(seed);
  seat_greedily(plan);
  seat_more(plan, dice);
  rebalance(plan, dice);
  fill_gaps(plan);

  std::vector<Seat> seats(guests.size());
  std::ranges::transform(claims, seats.begin(), &Claim::held);
  hand_out_seats(plan, tables, guests, claims, seats);
  explain_refusals(plan, seats);
  return seats;
}

}  // namespace strew::seating
