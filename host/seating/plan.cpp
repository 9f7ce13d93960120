#include "host/seating/plan.hpp"

#include <algorithm>
#include <cassert>

namespace strew::seating {
namespace {

constexpr Index kLastRoomBag = 63;

Index room_bag(Index room) { return std::min(room, kLastRoomBag); }

}  // namespace

Plan::Plan(const Hall& hall, const PartyList& list)
    : hall_(hall),
      list_(list),
      stretch_of_(list.parties.size(), kNoIndex),
      room_(hall.stretches.size()),
      sitting_(hall.stretches.size() + 1, list.parties.size()),
      by_room_(kLastRoomBag + 1, hall.stretches.size()),
      open_(1, hall.stretches.size()),
      affinity_(hall, list.groups.size()) {
  for (Index s = count_of(room_); s-- > 0;) set_room(s, hall.stretches[s].length);  // Bags are searched from the back.
  for (Index p = 0; p < list.parties.size(); ++p) {
    if (!hopeless(p)) sitting_.add(0, p);
    if (party(p).held_table != kNoIndex) affinity_.hold(party(p));
  }
}

Index Plan::table_of(Index party) const {
  return stretch_of_[party] == kNoIndex ? kNoIndex : hall_.stretches[stretch_of_[party]].table;
}

bool Plan::hopeless(Index party) const {
  const Party& who = list_.parties[party];
  return who.size == 0 || who.size > (who.pin == kNoIndex ? hall_.longest : hall_.sites.at(who.pin).longest);
}

bool Plan::admits(Index party, Index stretch) const {
  const Party& who = list_.parties[party];
  const Index table = hall_.stretches[stretch].table;
  return who.size <= room_[stretch] && who.may_sit_at(table) && avoided_at(party, table) == kNoIndex;
}

Index Plan::avoided_at(Index party, Index table) const {
  constexpr Index kLongList = 32;  // Past this it is quicker to go through those at a small table.
  const std::vector<Index>& avoids = list_.parties[party].avoids;
  if (avoids.size() <= kLongList || avoids.size() <= hall_.sites[table].longest) {
    const auto found = std::ranges::find_if(avoids, [&](Index other) { return table_of(other) == table; });
    return found == avoids.end() ? kNoIndex : *found;
  }
  for (const Index stretch : hall_.sites[table].stretches) {
    for (const Index other : sitting(stretch)) {
      if (std::ranges::binary_search(avoids, other)) return other;
    }
  }
  return kNoIndex;
}

Index Plan::find_room(Index party, Index wanted, Index turn, Index tries) const {
  const auto search = [&](const std::vector<Index>& stretches) {
    const Index count = count_of(stretches);
    for (Index i = 0; i < std::min(count, tries); ++i) {
      const Index stretch = stretches[count - 1 - (turn + i) % count];
      if (admits(party, stretch)) return stretch;
    }
    return kNoIndex;
  };
  if (const Index pin = list_.parties[party].pin; pin != kNoIndex) return search(hall_.sites[pin].stretches);
  for (std::uint64_t bags = rooms_present_ >> room_bag(wanted) << room_bag(wanted); bags != 0; bags &= bags - 1) {
    const Index found = search(by_room_[static_cast<Index>(std::countr_zero(bags))]);
    if (found != kNoIndex) return found;
  }
  return kNoIndex;
}

Index Plan::max_room() const { return kLastRoomBag - static_cast<Index>(std::countl_zero(rooms_present_ | 1)); }

void Plan::move(Index party, Index to) {
  assert(to == kNoIndex || admits(party, to));
  journal_.push_back({party, stretch_of_[party], to});
  shift(party, stretch_of_[party], to);
  ++work_;
}

void Plan::undo_to(std::size_t mark) {
  assert(mark <= journal_.size());
  while (journal_.size() > mark) {
    const Move last = journal_.back();
    shift(last.party, last.to, last.from);
    if (scored_ == journal_.size()) {
      affinity_.move(party(last.party), last.to, last.from);
      --scored_;
    }
    journal_.pop_back();
  }
}

void Plan::keep() {
  score();
  journal_.clear();
  scored_ = 0;
}

std::int64_t Plan::score() {
  for (; scored_ < journal_.size(); ++scored_) {
    const Move& next = journal_[scored_];
    affinity_.move(party(next.party), next.from, next.to);
  }
  return affinity_.total();
}

void Plan::shift(Index party, Index from, Index to) {
  const Index size = list_.parties[party].size;
  sitting_.remove(from + 1, party);
  sitting_.add(to + 1, party);
  stretch_of_[party] = to;
  if (from != kNoIndex) {
    set_room(from, room_[from] + size);
    seated_ -= size;
  }
  if (to != kNoIndex) {
    set_room(to, room_[to] - size);
    seated_ += size;
  }
}

void Plan::set_room(Index stretch, Index room) {
  const Index old = room_[stretch];
  room_[stretch] = room;
  room_squared_ += std::int64_t{room} * room - std::int64_t{old} * old;
  if (old > 0) {
    by_room_.remove(room_bag(old), stretch);
    if (by_room_[room_bag(old)].empty()) rooms_present_ &= ~(std::uint64_t{1} << room_bag(old));
  }
  if (room > 0) {
    by_room_.add(room_bag(room), stretch);
    rooms_present_ |= std::uint64_t{1} << room_bag(room);
  }
  if (old == 0 && room > 0) open_.add(0, stretch);
  if (old > 0 && room == 0) open_.remove(0, stretch);
}

}  // namespace strew::seating
