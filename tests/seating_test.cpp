#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <random>
#include <set>

#include "host/seating/assign.hpp"
#include "host/seating/weights.hpp"

namespace strew::test {
namespace {

using seating::Guest;
using seating::Seat;
using seating::Table;
using seating::WhyUnseated;
using SeatList = std::vector<Seat>;
using Members = std::vector<std::size_t>;

struct Banquet {
  std::vector<Table> tables;
  std::vector<Guest> guests;

  SeatList assign(std::uint64_t seed = 1) const { return seating::assign(tables, guests, seed); }
  std::int64_t score(const SeatList& seats) const { return seating::score(tables, guests, seats); }

  /// In rows of `columns`, 3 apart.
  void add_tables(std::size_t count, std::size_t seats, std::size_t columns = 5) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = tables.size() / columns;
      const std::size_t column = tables.size() % columns;
      tables.push_back({3 * static_cast<double>(column), 3 * static_cast<double>(row), std::vector<bool>(seats, true)});
    }
  }

  void add_guests(std::size_t count, const Guest& guest = {}) { guests.insert(guests.end(), count, guest); }
};

/// The standard fixes this engine's output, but not that of its distributions.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  int number_below(std::size_t limit) { return static_cast<int>(below(limit)); }
  bool one_in(std::size_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

std::size_t at(int index) { return static_cast<std::size_t>(index); }

std::size_t seated(const SeatList& seats) {
  return static_cast<std::size_t>(std::ranges::count_if(seats, [](const Seat& seat) { return seat.table >= 0; }));
}

std::vector<Members> parties_of(const Banquet& banquet) {
  std::map<int, Members> by_link;
  for (std::size_t g = 0; g < banquet.guests.size(); ++g) {
    by_link[banquet.guests[g].link >= 0 ? banquet.guests[g].link : -1 - static_cast<int>(g)].push_back(g);
  }
  std::vector<Members> parties;
  parties.reserve(by_link.size());
  for (const auto& [link, members] : by_link) parties.push_back(members);
  return parties;
}

/// Whether `length` consecutive seats of the table all pass `test`.
bool has_run(const Table& table, std::size_t length, const auto& test) {
  const std::size_t count = table.usable.size();
  std::size_t run = 0;
  for (std::size_t i = 0; i < (table.closed ? 2 * count : count) && run < length; ++i) {
    run = table.usable[i % count] && test(static_cast<int>(i % count)) ? run + 1 : 0;
  }
  return run >= length && length <= count;
}

bool keeps_pins_and_avoids(const Banquet& banquet, const SeatList& seats) {
  for (std::size_t g = 0; g < seats.size(); ++g) {
    const Guest& guest = banquet.guests[g];
    if (seats[g].table < 0) continue;
    if (guest.pin >= 0 && guest.pin != seats[g].table) return false;
    if (std::ranges::any_of(guest.avoids, [&](auto other) { return seats[other].table == seats[g].table; }))
      return false;
  }
  return true;
}

bool keeps_link(const Banquet& banquet, const SeatList& seats, const Members& party) {
  const int table = seats[party[0]].table;
  if (std::ranges::any_of(party, [&](std::size_t g) { return seats[g].table != table; })) return false;
  return table < 0 || has_run(
                          banquet.tables.at(at(table)), party.size(),
                          [&](int seat) {
                            return std::ranges::any_of(party, [&](std::size_t g) { return seats[g].seat == seat; });
                          });
}

testing::AssertionResult keeps_the_rules(const Banquet& banquet, const SeatList& seats) {
  if (seats.size() != banquet.guests.size()) return testing::AssertionFailure() << "not one seat per guest";
  std::set<std::pair<int, int>> taken;
  for (const Seat& seat : seats) {
    if ((seat.table >= 0) != (seat.why_not == WhyUnseated::kNone)) return testing::AssertionFailure() << "no reason";
    if (seat.table >= 0 && !taken.emplace(seat.table, seat.seat).second)
      return testing::AssertionFailure() << "two in one seat";
  }
  if (!keeps_pins_and_avoids(banquet, seats)) return testing::AssertionFailure() << "a pin or an avoid is broken";
  for (const Members& party : parties_of(banquet)) {
    if (!keeps_link(banquet, seats, party)) return testing::AssertionFailure() << "guest " << party[0] << " is astray";
  }
  return testing::AssertionSuccess();
}

/// What keeps an unseated party out, by trying it at every table. `kNone` if nothing does.
WhyUnseated obstacle_by_trial(const Banquet& banquet, const SeatList& seats, const Members& party) {
  int pin = -1;
  for (const std::size_t g : party) pin = std::max(pin, banquet.guests[g].pin);
  bool any_seat = false;
  bool any_run = false;
  for (int t = 0; t < std::ssize(banquet.tables); ++t) {
    const auto is_free = [&](int seat) { return std::ranges::count(seats, Seat{t, seat}) == 0; };
    any_seat = any_seat || has_run(banquet.tables[at(t)], 1, is_free);
    if ((pin >= 0 && pin != t) || !has_run(banquet.tables[at(t)], party.size(), is_free)) continue;
    any_run = true;
    SeatList trial = seats;
    for (const std::size_t g : party) trial[g].table = t;
    if (keeps_pins_and_avoids(banquet, trial)) return WhyUnseated::kNone;
  }
  if (any_run) return WhyUnseated::kAvoid;
  if (pin >= 0) return WhyUnseated::kPin;
  return any_seat ? WhyUnseated::kLink : WhyUnseated::kFull;
}

/// Anything goes: blocked seats, open tables, links that mix groups, pins and avoids.
Banquet random_banquet(Draws& draws, std::size_t tables, std::size_t max_seats, std::size_t guests) {
  Banquet banquet;
  for (std::size_t t = 0; t < tables; ++t) {
    banquet.add_tables(1, 2 + draws.below(max_seats - 1));
    Table& table = banquet.tables.back();
    table.closed = !draws.one_in(3);
    if (draws.one_in(3)) table.usable[draws.below(table.usable.size())] = false;
  }
  const std::size_t groups = 2 + guests / 5;
  for (int link = 0; banquet.guests.size() < guests; ++link) {
    const std::size_t size = std::min(draws.one_in(2) ? 1 : 1 + draws.below(4), guests - banquet.guests.size());
    banquet.add_guests(size,
                       {.group = draws.one_in(8) ? -1 : draws.number_below(groups), .link = size > 1 ? link : -1});
    if (draws.one_in(6)) banquet.guests.back().group = draws.number_below(groups);
    if (draws.one_in(10)) banquet.guests.back().pin = draws.number_below(tables);
  }
  for (std::size_t i = draws.below(guests / 2 + 1); i > 0; --i) {
    Guest& guest = banquet.guests[draws.below(guests)];
    const std::size_t other = draws.below(guests);
    if (guest.link != banquet.guests[other].link || (guest.link < 0 && &guest != &banquet.guests[other]))
      guest.avoids.push_back(static_cast<std::uint32_t>(other));
  }
  return banquet;
}

/// Fills tables of 5 to 12 with parties of the given sizes, then adds pins and avoids that this seating keeps. The
/// guests are shuffled, and their groups take no notice of it.
Banquet exact_fit(Draws& draws, std::size_t tables, const Members& sizes, std::size_t avoids_per_table) {
  Banquet banquet;
  std::vector<std::pair<Guest, int>> planted;
  for (int t = 0; at(t) < tables; ++t) {
    const std::size_t first = planted.size();
    for (const std::size_t min = 5 + draws.below(6); planted.size() - first < min;) {
      const std::size_t size = sizes[draws.below(sizes.size())];
      if (planted.size() - first + size > 12) break;
      const Guest guest{.group = draws.number_below(tables + 1), .link = static_cast<int>(planted.size())};
      planted.insert(planted.end(), size, {guest, t});
      if (draws.one_in(30)) planted.back().first.pin = t;
    }
    banquet.add_tables(1, planted.size() - first, 1 + tables / 6);
  }
  for (std::size_t i = 1; i < planted.size(); ++i) std::swap(planted[i], planted[draws.below(i + 1)]);
  for (std::size_t i = 0; i < avoids_per_table * tables; ++i) {
    auto& [guest, table] = planted[draws.below(planted.size())];
    const std::size_t other = draws.below(planted.size());
    if (table != planted[other].second) guest.avoids.push_back(static_cast<std::uint32_t>(other));
  }
  for (const auto& [guest, table] : planted) banquet.guests.push_back(guest);
  return banquet;
}

/// The best score of any legal seating, by trying each guest in each seat and in none.
class Exhaustive {
 public:
  explicit Exhaustive(const Banquet& banquet)
      : banquet_(banquet), parties_(parties_of(banquet)), seats_(banquet.guests.size()) {
    for (int t = 0; t < std::ssize(banquet.tables); ++t) {
      const std::vector<bool>& usable = banquet.tables[at(t)].usable;
      for (int s = 0; s < std::ssize(usable); ++s) {
        if (usable[at(s)]) free_.push_back({t, s});
      }
    }
    // Nothing with fewer seated can score more, so the first number of refusals that works holds the optimum.
    for (std::size_t refusals = 0; best_ == kNothing; ++refusals) place(0, 0, refusals);
  }

  std::int64_t best() const { return best_; }

 private:
  static constexpr std::int64_t kNothing = -1;

  void place(std::size_t party, std::size_t member, std::size_t refusals) {
    if (party == parties_.size()) {
      best_ = std::max(best_, banquet_.score(seats_));
      return;
    }
    const Members& members = parties_[party];
    if (member == members.size()) {
      if (keeps_link(banquet_, seats_, members)) place(party + 1, 0, refusals);
      return;
    }
    if (member == 0 && members.size() <= refusals) place(party + 1, 0, refusals - members.size());
    for (Seat& seat : free_) {
      if (seat.table < 0 || (member > 0 && seat.table != seats_[members[0]].table)) continue;
      std::swap(seat, seats_[members[member]]);
      if (keeps_pins_and_avoids(banquet_, seats_) && in_order(members[member])) place(party, member + 1, refusals);
      std::swap(seat, seats_[members[member]]);
    }
  }

  /// Two guests of one link and group can change seats to no effect, so only one order of them is tried.
  bool in_order(std::size_t g) const {
    if (g == 0) return true;
    const Guest& guest = banquet_.guests[g];
    const Guest& last = banquet_.guests[g - 1];
    return guest.link < 0 || guest.link != last.link || guest.group != last.group ||
           seats_[g - 1].seat < seats_[g].seat;
  }

  const Banquet& banquet_;
  std::vector<Members> parties_;
  SeatList seats_;
  SeatList free_;
  std::int64_t best_ = kNothing;
};

std::map<int, int> guests_by_table(const Banquet& banquet, const SeatList& seats, int group) {
  std::map<int, int> counts;
  for (std::size_t g = 0; g < seats.size(); ++g) {
    if (banquet.guests[g].group == group) ++counts[seats[g].table];
  }
  return counts;
}

TEST(Seating, KeepsTheHardRulesAndGivesTheTrueReasonForEachRefusal) {
  std::map<WhyUnseated, int> seen;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Draws draws(seed);
    const std::size_t tables = 1 + draws.below(6);
    const Banquet banquet = random_banquet(draws, tables, 9, 1 + draws.below(8 * tables));
    const SeatList seats = banquet.assign(seed);
    ASSERT_TRUE(keeps_the_rules(banquet, seats)) << "seed " << seed;
    for (const Members& party : parties_of(banquet)) {
      if (seats[party[0]].table >= 0) continue;
      const WhyUnseated expected = obstacle_by_trial(banquet, seats, party);
      for (const std::size_t g : party) EXPECT_EQ(seats[g].why_not, expected) << "seed " << seed;
      ++seen[expected];
    }
  }
  for (const WhyUnseated why : {WhyUnseated::kFull, WhyUnseated::kLink, WhyUnseated::kAvoid, WhyUnseated::kPin})
    EXPECT_GT(seen[why], 0);
}

TEST(Seating, LinksWrapOnlyAtClosedTablesAndNeverSpanABlockedSeat) {
  Banquet banquet{{{0, 0, {true, true, false, true}}}, {}};
  banquet.add_guests(3, {.link = 0});
  EXPECT_EQ(seated(banquet.assign()), 3U);
  banquet.tables[0].closed = false;
  EXPECT_EQ(banquet.assign(), SeatList(3, {-1, -1, WhyUnseated::kLink}));
}

TEST(Seating, KeepsApartGuestsWhoAllAvoidEachOther) {
  Banquet banquet;
  banquet.add_tables(39, 2);
  banquet.add_guests(40, {.group = 0});
  for (std::uint32_t g = 0; g < 40; ++g) {
    for (std::uint32_t other = 0; other < g; ++other) banquet.guests[g].avoids.push_back(other);
  }
  const SeatList seats = banquet.assign();
  EXPECT_TRUE(keeps_the_rules(banquet, seats));
  EXPECT_EQ(std::ranges::count(seats, WhyUnseated::kAvoid, &Seat::why_not), 1);
}

TEST(Seating, APinnedGuestKeepsTheirSeatThoughAGroupWouldGainByIt) {
  Banquet banquet;
  banquet.add_tables(1, 4);
  banquet.add_guests(4, {.group = 0});
  banquet.add_guests(1, {.pin = 0});
  EXPECT_EQ(banquet.assign().back().table, 0);
}

TEST(Seating, SeatsPlantedExactFitsWhole) {
  std::uint64_t seed = 0;
  for (const Members& sizes : {Members{1, 2, 2, 3, 4, 5}, {2, 2, 2, 2, 2, 1}, {2, 2, 2, 3}, {3, 4, 5}}) {
    for (const std::size_t tables : {3U, 8U, 20U, 50U}) {
      Draws draws(++seed);
      const Banquet banquet = exact_fit(draws, tables, sizes, 4);
      const SeatList seats = banquet.assign(seed);
      EXPECT_TRUE(keeps_the_rules(banquet, seats)) << "seed " << seed;
      EXPECT_EQ(seated(seats), seats.size()) << "seed " << seed;
    }
  }
}

TEST(Seating, FillsEverySeatWhenAnExactFitHasGuestsToSpare) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Draws draws(seed);
    Banquet banquet = exact_fit(draws, 12, {2, 2, 2, 3}, 4);
    const std::size_t seats = banquet.guests.size();
    for (int link = 200; link < 210; ++link) banquet.add_guests(seed % 2 == 0 ? 2 : 4, {.group = 0, .link = link});
    EXPECT_EQ(seated(banquet.assign(seed)), seats) << "seed " << seed;
  }
}

TEST(Seating, BreaksUpAGroupWhenEachOddTableNeedsOneOfIt) {
  Banquet banquet;
  banquet.add_tables(20, 7);
  banquet.add_guests(20, {.group = 0});
  for (int link = 0; link < 60; ++link) banquet.add_guests(2, {.group = 1 + link / 3, .link = link});
  EXPECT_EQ(seated(banquet.assign()), 140U);
}

TEST(Seating, GroupsThatFillTheTablesExactlyStayWhole) {
  Banquet banquet;
  banquet.add_tables(12, 8);
  int groups = 0;
  for (int i = 0; i < 3; ++i) {
    for (const std::size_t size : {8U, 5U, 3U, 4U, 2U, 2U, 3U, 3U, 2U}) banquet.add_guests(size, {.group = groups++});
  }
  const SeatList seats = banquet.assign();
  for (int group = 0; group < groups; ++group) EXPECT_EQ(guests_by_table(banquet, seats, group).size(), 1U);
}

TEST(Seating, AGroupTooLargeForOneTableTakesTwoNeighboursAndLeavesNobodyAlone) {
  Banquet banquet;
  banquet.add_tables(20, 8);
  Draws draws(5);
  for (std::size_t t = 1; t < 20; ++t) std::swap(banquet.tables[t], banquet.tables[draws.below(t + 1)]);
  for (int group = 0; group < 6; ++group) banquet.add_guests(9, {.group = group});
  const SeatList seats = banquet.assign();
  for (int group = 0; group < 6; ++group) {
    const std::map<int, int> counts = guests_by_table(banquet, seats, group);
    ASSERT_EQ(counts.size(), 2U);
    const Table& a = banquet.tables.at(at(counts.begin()->first));
    const Table& b = banquet.tables.at(at(counts.rbegin()->first));
    EXPECT_LT(std::hypot(a.x - b.x, a.y - b.y), 4.5);
    for (const auto& [table, count] : counts) EXPECT_GT(count, 1);
  }
}

TEST(Seating, GroupsSitInRowsThatMeetAtTheCouplesBetweenThem) {
  Banquet banquet;
  banquet.add_tables(1, 13);
  banquet.tables[0].closed = false;
  for (int g = 0; g < 9; ++g) banquet.add_guests(1, {.group = g % 3});
  for (const Guest& guest : {Guest{1, 0}, Guest{0, 0}, Guest{2, 1}, Guest{0, 1}}) banquet.add_guests(1, guest);
  const SeatList seats = banquet.assign();
  std::vector<int> rows(13);
  for (std::size_t g = 0; g < seats.size(); ++g) rows.at(at(seats[g].seat)) = banquet.guests[g].group;
  int breaks = 0;
  for (std::size_t s = 1; s < rows.size(); ++s) breaks += rows[s] != rows[s - 1] ? 1 : 0;
  EXPECT_EQ(breaks, 2);
}

TEST(Seating, ScoresAsTheManualSaysInAnyUnit) {
  Banquet banquet;
  banquet.add_tables(3, 4);
  banquet.add_guests(5, {.group = 0});
  banquet.add_guests(1, {.pin = 1});
  const SeatList seats{{0, 3}, {0, 0}, {0, 1}, {2, 0}, {}, {1, 0}};
  const std::int64_t expected = (5LL << 36) + (1LL << 20) + 2LL * 100 + 3LL * 50 + 2LL * 20 - 2LL * 16;
  EXPECT_EQ(banquet.score(seats), expected);
  for (Table& table : banquet.tables) table.x = 5e6 + 100 * table.x;
  EXPECT_EQ(banquet.score(seats), expected);
}

TEST(Seating, ComesCloseToTheExhaustiveOptimum) {
  constexpr int kProblems = 100;
  const auto affinity = [](std::int64_t score) { return std::remainder(score, seating::kPinnedWeight); };
  int optimal = 0;
  double worst_ratio = 1;
  for (std::uint64_t seed = 0; seed < kProblems; ++seed) {
    Draws draws(seed);
    const std::size_t tables = 2 + draws.below(2);
    const Banquet banquet = random_banquet(draws, tables, tables == 2 ? 5 : 4, 6 + draws.below(3));
    const std::int64_t found = banquet.score(banquet.assign(seed));
    const std::int64_t best = Exhaustive(banquet).best();
    ASSERT_LE(found, best) << "seed " << seed;
    EXPECT_LT(best - found, seating::kPinnedWeight / 2) << "someone more had a seat with seed " << seed;
    if (found == best) {
      ++optimal;
    } else {
      worst_ratio = std::min(worst_ratio, affinity(found) / affinity(best));
    }
  }
  std::cout << optimal << " of " << kProblems << " at the optimum; worst ratio of affinity " << worst_ratio << '\n';
  EXPECT_GE(optimal, kProblems * 95 / 100);
  EXPECT_GT(worst_ratio, 0.9);
}

TEST(Seating, TakesEmptyAndLopsidedProblems) {
  EXPECT_TRUE(Banquet().assign().empty());
  EXPECT_EQ(Banquet().score({}), 0);
  EXPECT_TRUE((Banquet{{{0, 0, {true}}}, {}}.assign().empty()));
  EXPECT_EQ((Banquet{{}, {{}}}.assign()), SeatList(1, {-1, -1, WhyUnseated::kFull}));
  EXPECT_EQ((Banquet{{{0, 0, {}}, {0, 0, {false}}}, {{}, {.pin = 1}}}.assign()),
            (SeatList{{-1, -1, WhyUnseated::kFull}, {-1, -1, WhyUnseated::kPin}}));
  for (const std::size_t tables : {1U, 30U}) {
    for (const int group : {-1, 0}) {
      Banquet banquet;
      banquet.add_tables(tables, 300 / tables);
      banquet.add_guests(301, {.group = group});
      const SeatList seats = banquet.assign();
      EXPECT_TRUE(keeps_the_rules(banquet, seats));
      EXPECT_EQ(seated(seats), 300U);
    }
  }
}

TEST(Seating, TheSeedFixesEverySeatOnAnyMachine) {
  Draws draws(3);
  const Banquet banquet = random_banquet(draws, 20, 10, 110);
  const SeatList seats = banquet.assign(7);
  EXPECT_EQ(seats, banquet.assign(7));
  EXPECT_NE(seats, banquet.assign(8));
  std::uint64_t hash = 0;
  for (const Seat& seat : seats) hash = hash * 1000003 + at(16 * (seat.table + 1) + seat.seat + 1);
  EXPECT_EQ(hash, 9982362666542194535U);
}

}  // namespace
}  // namespace strew::test
