#include "host/seating/assign.hpp"

#include <algorithm>
#include <cassert>

#include "host/seating/greedy.hpp"
#include "host/seating/line_up.hpp"
#include "host/seating/search.hpp"

namespace strew::seating {
namespace {

void hand_out_seats(const Plan& plan, std::span<const Table> tables, std::span<const Guest> guests,
                    std::vector<Seat>& seats) {
  for (Index s = 0; s < plan.hall().stretches.size(); ++s) {
    const Stretch& stretch = plan.hall().stretches[s];
    Index next = stretch.first_seat;
    for (const Index guest : line_up(plan, guests, s)) {
      assert(tables[stretch.table].usable[next % tables[stretch.table].usable.size()]);
      seats[guest] = {static_cast<int>(stretch.table), static_cast<int>(next++ % tables[stretch.table].usable.size())};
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
    if (plan.stretch_of(p) != kNoIndex) continue;
    for (const Index guest : plan.party(p).members) seats[guest].why_not = obstacle(plan.party(p));
  }
}

}  // namespace

std::vector<Seat> assign(std::span<const Table> tables, std::span<const Guest> guests, std::uint64_t seed) {
  const Hall hall = hall_of(tables);
  const PartyList list = parties_among(guests);
  Plan plan(hall, list);
  Dice dice(seed);
  seat_greedily(plan);
  seat_more(plan, dice);
  rebalance(plan, dice);
  fill_gaps(plan);

  std::vector<Seat> seats(guests.size());
  hand_out_seats(plan, tables, guests, seats);
  explain_refusals(plan, seats);
  return seats;
}

}  // namespace strew::seating
