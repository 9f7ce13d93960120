#include "host/seating/moves.hpp"

#include <algorithm>

namespace strew::seating {
namespace {

// These bound the cost of one change, however large the hall or a table is.
constexpr Index kMaxMoving = 32;
constexpr Index kMaxChainLinks = 3;
constexpr Index kTries = 4;

}  // namespace

void Moves::push_in_waiting() {
  if (plan_.waiting().empty()) return;
  const Index party = dice_.pick(plan_.waiting());
  push(party, any_stretch(party), false);
  continue_chain();
}

void Moves::shift_free_seats() {
  if (plan_.open().empty()) return;
  const Index target = dice_.pick(plan_.open());
  const Index source = dice_.one_in(2) ? dice_.pick(plan_.open()) : dice_.below(count_of(plan_.hall().stretches));
  if (plan_.sitting(source).empty()) return;
  const Index party = dice_.pick(plan_.sitting(source));
  push(party, target, dice_.one_in(4));
}

void Moves::join_group(Index party) {
  const Index target = dice_.one_in(6) ? any_stretch(party) : stretch_near_group(party, dice_.one_in(4));
  const Index seated = plan_.seated();
  push(party, target, !dice_.one_in(3));
  if (plan_.seated() < seated && dice_.one_in(4)) continue_chain();
}

void Moves::trade_stretches(Index party) {
  const Index source = plan_.stretch_of(party);
  const Index target = stretch_near_group(party, true);
  if (source == kNoIndex || source == target) return;
  if (std::max(plan_.sitting(source).size(), plan_.sitting(target).size()) > kMaxMoving) return;
  moving_ = plan_.sitting(source);
  for (const Index moves : moving_) plan_.move(moves, kNoIndex);
  ejected_.clear();
  while (!plan_.sitting(target).empty()) eject(plan_.sitting(target).back());
  for (const Index moves : moving_) {
    if (plan_.admits(moves, target)) {
      plan_.move(moves, target);
    } else {
      ejected_.push_back(moves);
    }
  }
  reseat_ejected(source);
  for (const Index left : ejected_) {
    if (plan_.stretch_of(left) == kNoIndex && plan_.admits(left, target)) plan_.move(left, target);
  }
}

Index Moves::any_stretch(Index party) {
  if (const Index pin = plan_.party(party).pin; pin != kNoIndex) return dice_.pick(plan_.hall().sites[pin].stretches);
  if (!plan_.open().empty() && dice_.one_in(2)) return dice_.pick(plan_.open());
  return dice_.below(count_of(plan_.hall().stretches));
}

Index Moves::stretch_near_group(Index party, bool next_door) {
  const std::vector<Share>& shares = plan_.party(party).shares;
  if (shares.empty()) return any_stretch(party);
  const Index group = shares[dice_.below(count_of(shares))].group;
  if (const std::vector<Index>& held = plan_.list().held_tables[group]; !held.empty() && dice_.one_in(3)) {
    const Site& site = plan_.hall().sites[dice_.pick(held)];
    if (!site.stretches.empty()) return dice_.pick(site.stretches);
  }
  const std::vector<Index>& mates = plan_.list().groups[group];
  Index stretch = plan_.stretch_of(party);
  for (Index i = 0; i < kTries && stretch == plan_.stretch_of(party); ++i) {
    stretch = plan_.stretch_of(dice_.pick(mates));
  }
  if (stretch == kNoIndex) return any_stretch(party);
  const std::vector<Site>& sites = plan_.hall().sites;
  const Site& site = sites[plan_.hall().stretches[stretch].table];
  if (!next_door && stretch != plan_.stretch_of(party) && !dice_.one_in(4)) return stretch;
  const Site& chosen = next_door && !site.neighbours.empty() ? sites[dice_.pick(site.neighbours)] : site;
  return chosen.stretches.empty() ? stretch : dice_.pick(chosen.stretches);
}

/// Whoever is in the way goes to the seats that this frees, or to any others, or waits.
void Moves::push(Index party, Index target, bool with_group) {
  ejected_.clear();
  const Index source = plan_.stretch_of(party);
  if (source == target) return;
  const Stretch& stretch = plan_.hall().stretches[target];
  moving_.assign(1, party);
  if (with_group) add_group_beside(party, moving_);
  Index size = 0;
  for (const Index moves : moving_) {
    const Party& who = plan_.party(moves);
    size += who.size;
    if (size > stretch.length || !who.may_sit_at(stretch.table)) return;
  }
  for (const Index moves : moving_) {
    if (source != kNoIndex) plan_.move(moves, kNoIndex);
    for (Index other = 0; (other = plan_.avoided_at(moves, stretch.table)) != kNoIndex;) eject(other);
  }
  clear_room(target, size);
  for (const Index moves : moving_) {
    if (plan_.admits(moves, target)) plan_.move(moves, target);  // Two who were waiting may avoid each other.
  }
  reseat_ejected(source);
  refill(target);
  if (source != kNoIndex) refill(source);
}

/// Adds the others of the party's group who sit in its stretch, or who wait as it does.
void Moves::add_group_beside(Index party, std::vector<Index>& parties) {
  const Index group = plan_.party(party).group;
  if (group == kNoIndex) return;
  const Index stretch = plan_.stretch_of(party);
  const std::vector<Index>& mates = plan_.list().groups[group];
  const std::vector<Index>& beside = stretch == kNoIndex ? plan_.waiting() : plan_.sitting(stretch);
  const std::vector<Index>& shorter = beside.size() < mates.size() ? beside : mates;
  if (shorter.size() > kMaxMoving) return;
  for (const Index other : shorter) {
    if (other != party && plan_.party(other).group == group && plan_.stretch_of(other) == stretch)
      parties.push_back(other);
  }
}

void Moves::clear_room(Index target, Index size) {
  const bool whole_groups = dice_.one_in(3);
  while (plan_.room(target) < size) {
    const std::size_t first = ejected_.size();
    ejected_.push_back(choose_victim(target, size - plan_.room(target)));
    if (whole_groups) add_group_beside(ejected_.back(), ejected_);
    for (std::size_t i = first; i < ejected_.size(); ++i) plan_.move(ejected_[i], kNoIndex);
  }
}

/// The least missed of a few drawn at random. Sometimes only one is drawn, so that anyone may go.
Index Moves::choose_victim(Index target, Index needed) {
  const Index arriving = plan_.party(moving_.front()).group;
  const Index leaving = ejected_.empty() ? kNoIndex : plan_.party(ejected_.back()).group;
  const auto reluctance = [&](Index index) {
    const Party& party = plan_.party(index);
    return (party.pin != kNoIndex ? 8 : 0) + (arriving != kNoIndex && party.group == arriving ? 4 : 0) +
           (party.size > needed ? 2 : 0) + (party.group != leaving ? 1 : 0);
  };
  Index victim = dice_.pick(plan_.sitting(target));
  for (Index more = dice_.below(2 * kTries); more > 0; --more) {
    const Index other = dice_.pick(plan_.sitting(target));
    if (reluctance(other) < reluctance(victim)) victim = other;
  }
  return victim;
}

void Moves::eject(Index party) {
  ejected_.push_back(party);
  plan_.move(party, kNoIndex);
}

void Moves::reseat_ejected(Index source) {
  std::ranges::sort(ejected_, {},
                    [&](Index index) { return std::pair(-std::int64_t{plan_.party(index).size}, index); });
  const Index turn = dice_.below(count_of(plan_.hall().stretches));
  for (const Index party : ejected_) {
    const bool swaps = source != kNoIndex && plan_.admits(party, source);
    const Index stretch = swaps ? source : plan_.find_room(party, plan_.party(party).size, turn, kTries);
    if (stretch != kNoIndex) plan_.move(party, stretch);
  }
}

void Moves::refill(Index stretch) {
  for (Index i = 0; i < kTries && i <= plan_.waiting().size(); ++i) {
    if (plan_.room(stretch) == 0 || plan_.waiting().empty()) return;
    const Index party = dice_.pick(plan_.waiting());
    if (plan_.admits(party, stretch)) plan_.move(party, stretch);
  }
}

void Moves::continue_chain() {
  for (Index links = dice_.below(kMaxChainLinks + 1); links > 0; --links) {
    const auto standing = std::ranges::find(ejected_, kNoIndex, [&](Index party) { return plan_.stretch_of(party); });
    if (standing == ejected_.end()) return;
    const Index party = *standing;
    push(party, any_stretch(party), false);
  }
}

}  // namespace strew::seating
