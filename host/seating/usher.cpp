#include "host/seating/usher.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "host/seating/dice.hpp"
#include "host/seating/hall.hpp"
#include "host/seating/runs.hpp"

namespace strew::seating {
namespace {

/// A run, and what taking it would cost the others.
struct Offer {
  Run run;
  std::vector<Index> closed;
  Index cost = 0;
};

/// One try at seating everyone. Any but the first chooses among runs partly by chance.
class Usher {
 public:
  Usher(Chart chart, const PartyList& list, std::uint64_t seed, Index round)
      : chart_(std::move(chart)),
        parties_(list.parties),
        seed_(seed + round),
        round_(round),
        dice_(seed_),
        why_not_(parties_.size()),
        pinned_at_(chart_.tables().size()) {
    for (const Party& party : parties_) {
      if (party.pin != kNoIndex && !has_seat_pin(party)) pinned_at_[party.pin] += party.size;
    }
    for (const Guest& guest : chart_.guests()) {
      if (guest.seat >= 0 && guest.seat < std::ssize(chart_.tables()[to_index(guest.pin)].usable))
        pinned_seats_.push_back(chart_.first_seat(to_index(guest.pin)) + to_index(guest.seat));
    }
    std::ranges::sort(pinned_seats_);
  }

  std::vector<Seat> seat_all() {
    seat_pinned();
    chart_.settle_plain_kinds();
    seat_special();
    seat_plain();
    seat_the_rest();
    std::vector<Seat> seats = chart_.seats();
    for (Index p = 0; p < parties_.size(); ++p) {
      if (is_seated(p)) continue;
      for (const Index guest : parties_[p].members) seats[guest].why_not = why_not_[p];
    }
    return seats;
  }

 private:
  /// Parties pinned at one table, and the runs that seat most of their guests so far.
  struct Trial {
    std::span<const Index> parties;
    std::vector<Offer> taken{};
    std::vector<Offer> best{};
    std::optional<Index> fewest_left_out{};
    Index steps = 0;
  };

  const Guest& guest(Index index) const { return chart_.guests()[index]; }
  Index table_of(Index party) const { return to_index(chart_.seats()[parties_[party].members[0]].table); }
  bool is_seated(Index party) const { return table_of(party) != kNoIndex; }

  bool has_seat_pin(const Party& party) const {
    return std::ranges::any_of(party.members, [&](Index member) { return guest(member).seat >= 0; });
  }

  bool is_plain(const Party& party) const {
    return !has_seat_pin(party) &&
           std::ranges::all_of(party.members, [&](Index member) { return chart_.is_plain(guest(member).kind); });
  }

  bool avoids_someone_at(const Party& party, Index table) const {
    return std::ranges::any_of(party.avoids, [&](Index other) { return table_of(other) == table; });
  }

  /// How many of the closed seats' neighbours stay open. The fewer, the longer the stretches that are left.
  Index loose_ends(std::span<const Index> closed) const {
    Index ends = 0;
    for (const Index seat : closed) {
      const Table& table = chart_.tables()[chart_.table_of(seat)];
      const Index first = chart_.first_seat(chart_.table_of(seat));
      const Index count = count_of(table.usable);
      for (const Index beside : {seat - first + count - 1, seat - first + count + 1}) {
        const Index other = first + beside % count;
        if ((table.closed || beside / count == 1) && chart_.is_open(other) &&
            !std::ranges::binary_search(closed, other))
          ++ends;
      }
    }
    return ends;
  }

  /// The cheapest first: the one that closes the fewest pinned seats, then the fewest of all, then leaves fewest ends.
  std::vector<Offer> offers_of(std::vector<Run> runs) {
    constexpr Index kPerPinnedSeat = 1000;
    constexpr Index kPerSeat = 4;
    std::vector<Offer> offers;
    for (Run& run : runs) {
      std::vector<Index> closed = chart_.closed_by(run);
      Index cost = round_ == 0 ? loose_ends(closed) : dice_.below(kPerSeat);
      for (const Index seat : closed)
        cost += std::ranges::binary_search(pinned_seats_, seat) ? kPerPinnedSeat : kPerSeat;
      offers.push_back({std::move(run), std::move(closed), cost});
    }
    std::ranges::stable_sort(offers, {}, &Offer::cost);
    return offers;
  }

  /// Branch and bound, over which run each party takes, if any.
  void try_pinned(Trial& trial, std::size_t next, Index left_out) {
    constexpr Index kMaxSteps = 2000;
    if (trial.fewest_left_out && (left_out >= *trial.fewest_left_out || ++trial.steps > kMaxSteps)) return;
    if (next == trial.parties.size()) {
      trial.best = trial.taken;
      trial.fewest_left_out = left_out;
      return;
    }
    const Party& party = parties_[trial.parties[next]];
    if (!avoids_someone_at(party, party.pin)) {
      for (const Offer& offer : offers_of(runs_at_pins(chart_, party))) {
        chart_.take(offer.run, offer.closed);
        trial.taken.push_back(offer);
        try_pinned(trial, next + 1, left_out);
        trial.taken.pop_back();
        chart_.give_back(offer.run, offer.closed);
      }
    }
    try_pinned(trial, next + 1, left_out + party.size);
  }

  WhyUnseated why_pins_fail(const Party& party) const {
    const Index count = count_of(chart_.tables()[party.pin].usable);
    if (count == 0) return WhyUnseated::kPin;
    if (avoids_someone_at(party, party.pin)) return WhyUnseated::kAvoid;
    const auto can_sit = [&](Index member) {
      const Guest& who = guest(member);
      return who.seat < 0 || (to_index(who.seat) < count &&
                              chart_.has_room_for({who.kind, chart_.first_seat(party.pin) + to_index(who.seat)}));
    };
    return std::ranges::all_of(party.members, can_sit) ? WhyUnseated::kRun : WhyUnseated::kSeat;
  }

  void seat_pinned() {
    constexpr std::size_t kMaxAtOnce = 64;
    std::map<Index, std::vector<Index>> by_table;
    for (Index p = 0; p < parties_.size(); ++p) {
      if (has_seat_pin(parties_[p])) by_table[parties_[p].pin].push_back(p);
    }
    for (auto& [table, parties] : by_table) {
      std::ranges::stable_sort(parties, {}, [&](Index p) { return parties_[p].size; });
      for (std::size_t first = 0; first < parties.size(); first += kMaxAtOnce) {
        Trial trial{std::span(parties).subspan(first, std::min(kMaxAtOnce, parties.size() - first))};
        try_pinned(trial, 0, 0);
        for (const Offer& offer : trial.best) chart_.take(offer.run, offer.closed);
      }
      for (const Index p : parties) why_not_[p] = is_seated(p) ? WhyUnseated::kNone : why_pins_fail(parties_[p]);
    }
  }

  /// What the search gives the parties that `width_of` a guest lets in. The seated keep their seats.
  template <typename WidthOf>
  std::vector<Seat> search(WidthOf width_of) const {
    std::vector<Claim> claims(chart_.guests().size());
    for (Index p = 0; p < parties_.size(); ++p) {
      const bool is_out = is_seated(p) || has_seat_pin(parties_[p]);
      for (const Index member : parties_[p].members)
        claims[member] = {is_out ? 0 : width_of(p, guest(member)), chart_.seats()[member]};
    }
    return assign(chart_.open_tables(), chart_.guests(), seed_, claims);
  }

  /// The party's runs at the table, whomever it avoids there.
  std::vector<Offer> offers_at(const Party& party, Index table) {
    constexpr std::size_t kEnoughRuns = 48;
    if (chart_.free_at(table) < party.size) return {};
    std::vector<Index> kinds;
    kinds.reserve(party.members.size());
    for (const Index member : party.members) kinds.push_back(guest(member).kind);
    std::ranges::sort(kinds);
    Index& first_hope = first_hopes_[{std::move(kinds), table}];
    std::vector<Run> runs;
    for (Index first = first_hope; first < chart_.tables()[table].usable.size() && runs.size() < kEnoughRuns; ++first) {
      std::ranges::move(runs_from(chart_, party, table, first), std::back_inserter(runs));
      if (runs.empty()) first_hope = first + 1;
    }
    return offers_of(std::move(runs));
  }

  /// True if the offer leaves the guests who are pinned to tables, and still wait, their room there.
  bool spares_the_pinned(const Party& party, const Offer& offer) const {
    const auto table_of_seat = [&](Index seat) { return chart_.table_of(seat); };
    const auto keeps_room = [&](Index table) {
      const auto closed = static_cast<Index>(std::ranges::count(offer.closed, table, table_of_seat));
      return pinned_at_[table] == 0 || chart_.open_at(table) - closed >= pinned_at_[table];
    };
    const auto is_pinned_here = [&](Index other) { return parties_[other].pin == offer.run.table; };
    return std::ranges::all_of(offer.closed, keeps_room, table_of_seat) &&
           std::ranges::none_of(party.avoids, is_pinned_here);
  }

  bool seat_at(const Party& party, Index table, bool spares_pinned) {
    if (chart_.free_at(table) < party.size || avoids_someone_at(party, table)) return false;
    const std::vector<Offer> offers = offers_at(party, table);
    const auto offer =
        std::ranges::find_if(offers, [&](const Offer& one) { return !spares_pinned || spares_the_pinned(party, one); });
    if (offer != offers.end()) chart_.take(offer->run, offer->closed);
    return offer != offers.end();
  }

  /// At the party's pinned table; or else at the first of `wished` that will do, or at any.
  void seat_somewhere(const Party& party, std::span<const Index> wished, bool spares_pinned) {
    const auto takes = [&](Index table) { return seat_at(party, table, spares_pinned); };
    if (party.pin != kNoIndex) {
      seat_at(party, party.pin, false);
    } else if (std::ranges::none_of(wished, takes)) {
      for (Index table = 0; table < chart_.tables().size() && !takes(table);) ++table;
    }
  }

  /// Seats the parties that are not plain. A search among all who wait, in which each asks for as many seats as they
  /// usually take, proposes a table for each. Every other round packs them together instead, where they share gaps.
  void seat_special() {
    std::vector<Index> special;
    std::map<Index, Index> widths;
    for (Index p = 0; p < parties_.size(); ++p) {
      if (is_plain(parties_[p]) || has_seat_pin(parties_[p])) continue;
      special.push_back(p);
      for (const Index member : parties_[p].members) widths[guest(member).kind] = 1;
    }
    if (special.empty()) return;
    for (auto& [kind, width] : widths) width = chart_.width_of(kind);
    const std::vector<Seat> proposed =
        search([&](Index /*party*/, const Guest& who) { return chart_.is_plain(who.kind) ? 1 : widths.at(who.kind); });
    const auto proposal = [&](Index p) { return to_index(proposed[parties_[p].members[0]].table); };
    std::ranges::stable_sort(special, {}, [&](Index p) {
      return std::tuple(parties_[p].pin == kNoIndex, proposal(p) == kNoIndex, -std::int64_t{parties_[p].size});
    });
    const Hall hall = hall_of(chart_.tables());
    Index latest = kNoIndex;
    for (const Index p : special) {
      std::vector<Index> wished;
      if (round_ % 2 == 1 && latest != kNoIndex) wished.push_back(latest);
      if (const Index table = proposal(p); table != kNoIndex) {
        wished.push_back(table);
        std::ranges::copy(hall.sites[table].neighbours, std::back_inserter(wished));
      }
      if (parties_[p].pin != kNoIndex) pinned_at_[parties_[p].pin] -= parties_[p].size;
      seat_somewhere(parties_[p], wished, true);
      if (is_seated(p)) latest = table_of(p);
    }
  }

  void seat_plain() {
    std::vector<bool> plain(parties_.size());
    for (Index p = 0; p < parties_.size(); ++p) plain[p] = is_plain(parties_[p]);
    const std::vector<Seat> found = search([&](Index party, const Guest& /*who*/) { return plain[party] ? 1U : 0U; });
    for (Index p = 0; p < parties_.size(); ++p) {
      if (!plain[p]) continue;
      const Seat& first = found[parties_[p].members[0]];
      why_not_[p] = first.why_not;
      if (first.table < 0) continue;
      Run run{to_index(first.table), {}, {}};
      for (const Index member : parties_[p].members)
        run.sitters.emplace_back(member, chart_.first_seat(run.table) + to_index(found[member].seat));
      chart_.take(run, chart_.closed_by(run));
    }
  }

  WhyUnseated why_assets_fail(const Party& party) {
    const auto is_barred = [&](Index other) {
      const Index table = table_of(other);
      return table != kNoIndex && party.may_sit_at(table) && !offers_at(party, table).empty();
    };
    if (std::ranges::any_of(party.avoids, is_barred)) return WhyUnseated::kAvoid;
    if (party.pin != kNoIndex && chart_.free_at(party.pin) < party.size) return WhyUnseated::kPin;
    for (Index table = 0; table < chart_.tables().size(); ++table) {
      if (chart_.free_at(table) > 0) return WhyUnseated::kAsset;
    }
    return WhyUnseated::kFull;
  }

  /// A seat that is not open may still have room for some kinds.
  void seat_the_rest() {
    if (chart_.is_plain(0) && std::ranges::all_of(chart_.guests(), [](const Guest& who) { return who.kind == 0; }))
      return;
    std::vector<Index> rest;
    for (Index p = 0; p < parties_.size(); ++p) {
      if (!is_seated(p) && !has_seat_pin(parties_[p]) && parties_[p].size <= kMaxRun) rest.push_back(p);
    }
    std::ranges::stable_sort(
        rest, {}, [&](Index p) { return std::pair(parties_[p].pin == kNoIndex, -std::int64_t{parties_[p].size}); });
    for (const Index p : rest) seat_somewhere(parties_[p], {}, false);
    for (const Index p : rest) {
      if (!is_seated(p) && !is_plain(parties_[p])) why_not_[p] = why_assets_fail(parties_[p]);
    }
  }

  Chart chart_;
  std::span<const Party> parties_;
  std::uint64_t seed_;
  Index round_;
  Dice dice_;
  std::vector<WhyUnseated> why_not_;  ///< By party.
  std::vector<Index> pinned_at_;      ///< By table, the guests who are pinned to it and have not had their turn.
  std::vector<Index> pinned_seats_;   ///< Ascending.
  /// By a party's kinds and a table, the first seat that a run may start at. Seats only fill, so it never falls.
  std::map<std::pair<std::vector<Index>, Index>, Index> first_hopes_;
};

/// Those with no seat, and then the pinned among them.
std::pair<Index, Index> shortfall_of(std::span<const Guest> guests, std::span<const Seat> seats) {
  std::pair<Index, Index> shortfall;
  for (Index g = 0; g < guests.size(); ++g) {
    shortfall.first += seats[g].table < 0 ? 1U : 0U;
    shortfall.second += seats[g].table < 0 && guests[g].pin >= 0 ? 1U : 0U;
  }
  return shortfall;
}

}  // namespace

std::vector<Seat> usher(std::span<const Table> tables, std::span<const Guest> guests, Bodies& bodies,
                        std::uint64_t seed) {
  if (std::ranges::all_of(guests, [](const Guest& guest) { return guest.seat < 0 && guest.kind == 0; }))
    return assign(tables, guests, seed);
  const Chart chart(tables, guests, bodies);
  const PartyList list = parties_among(guests);
  std::size_t seats = 0;
  for (const Table& table : tables) seats += table.usable.size();
  const std::size_t excess = guests.size() - std::min(guests.size(), seats);
  const Index rounds = guests.size() <= 100 ? 16 : guests.size() <= 1000 ? 4 : 2;  // Small lists cost little.
  std::vector<Seat> best = Usher(chart, list, seed, 0).seat_all();
  for (Index round = 1; round < rounds && shortfall_of(guests, best).first > excess; ++round) {
    std::vector<Seat> next = Usher(chart, list, seed, round).seat_all();
    if (shortfall_of(guests, next) < shortfall_of(guests, best)) best = std::move(next);
  }
  return best;
}

}  // namespace strew::seating
