#include "host/seating/chart.hpp"

#include <algorithm>
#include <numeric>

namespace strew::seating {
namespace {

/// The holder of a seat that stays empty between two guests of a link.
constexpr Index kGap = kNoIndex - 1;

/// Each plain kind is tested against all the others on every seat. Rarer kinds are seated a party at a time.
constexpr std::size_t kMaxPlainKinds = 16;

std::vector<Index> kinds_by_frequency(std::span<const Guest> guests) {
  std::vector<Index> counts(std::ranges::max_element(guests, {}, &Guest::kind)->kind + 1);
  for (const Guest& guest : guests) counts[guest.kind] += guest.seat < 0 ? 1 : 0;
  std::vector<Index> kinds(counts.size());
  std::iota(kinds.begin(), kinds.end(), 0U);
  std::ranges::stable_sort(kinds, std::greater(), [&](Index kind) { return counts[kind]; });
  while (kinds.size() > kMaxPlainKinds || (kinds.size() > 1 && counts[kinds.back()] == 0)) kinds.pop_back();
  return kinds;
}

}  // namespace

Chart::Chart(std::span<const Table> tables, std::span<const Guest> guests, Bodies& bodies)
    : tables_(tables),
      guests_(guests),
      bodies_(&bodies),
      seats_(guests.size()),
      common_kinds_(kinds_by_frequency(guests)),
      plain_(std::ranges::max_element(guests, {}, &Guest::kind)->kind + 1) {
  for (Index t = 0; t < tables.size(); ++t) {
    first_seats_.push_back(count_of(table_of_));
    free_at_.push_back(count_of(tables[t].usable));
    table_of_.insert(table_of_.end(), free_at_.back(), t);
  }
  holders_.assign(table_of_.size(), kNoIndex);
  usual_is_plain_ = std::ranges::any_of(common_kinds_, [&](Index kind) {
    open_for(kind);
    return 4 * std::ranges::count(thinned_for(kind), true) > 3 * std::ranges::count(open_, true);
  });
  if (!usual_is_plain_) open_for(common_kinds_[0]);
}

bool Chart::has_room_for(Sitter sitter) const {
  const auto is_in_the_way = [&](Index other) {
    return holders_[other] < kGap && bodies_->clash(sitter, {guests_[holders_[other]].kind, other});
  };
  return is_free(sitter.seat) && std::ranges::none_of(bodies_->near(sitter.seat), is_in_the_way) &&
         bodies_->fits(sitter);
}

std::vector<Index> Chart::closed_by(const Run& run) const {
  std::vector<Index> closed = run.gaps;
  for (const auto& [guest, seat] : run.sitters) {
    const Sitter sitter{guests_[guest].kind, seat};
    closed.push_back(seat);
    for (const Index other : bodies_->near(seat)) {
      if (open_[other] &&
          std::ranges::any_of(guarded_, [&](Index kind) { return bodies_->clash(sitter, {kind, other}); }))
        closed.push_back(other);
    }
  }
  std::erase_if(closed, [&](Index seat) { return !open_[seat]; });
  std::ranges::sort(closed);
  closed.erase(std::ranges::unique(closed).begin(), closed.end());
  return closed;
}

Index Chart::width_of(Index kind) const {
  constexpr Index kSamples = 31;
  const auto guest = static_cast<Index>(std::ranges::find(guests_, kind, &Guest::kind) - guests_.begin());
  std::vector<Index> widths;
  for (Index seat = 0; seat < open_.size(); seat += count_of(open_) / kSamples + 1) {
    if (open_[seat]) widths.push_back(count_of(closed_by({table_of_[seat], {{guest, seat}}, {}})));
  }
  std::ranges::sort(widths);
  return widths.empty() ? 1 : widths[widths.size() / 2];
}

void Chart::take(const Run& run, std::span<const Index> closed) {
  for (const auto& [guest, seat] : run.sitters) {
    holders_[seat] = guest;
    seats_[guest] = {static_cast<int>(run.table), static_cast<int>(seat - first_seats_[run.table])};
  }
  for (const Index seat : run.gaps) holders_[seat] = kGap;
  free_at_[run.table] -= count_of(run.sitters) + count_of(run.gaps);
  for (const Index seat : closed) {
    open_[seat] = false;
    --open_at_[table_of_[seat]];
  }
}

void Chart::give_back(const Run& run, std::span<const Index> closed) {
  for (const auto& [guest, seat] : run.sitters) {
    holders_[seat] = kNoIndex;
    seats_[guest] = {};
  }
  for (const Index seat : run.gaps) holders_[seat] = kNoIndex;
  free_at_[run.table] += count_of(run.sitters) + count_of(run.gaps);
  for (const Index seat : closed) {
    open_[seat] = true;
    ++open_at_[table_of_[seat]];
  }
}

void Chart::settle_plain_kinds() {
  if (!usual_is_plain_) return;
  open_only(thinned_for(guarded_[0]));
  for (const Index kind : common_kinds_) {
    if (kind != guarded_[0] && suits_every_open_seat(kind)) guarded_.push_back(kind);
  }
  for (const Index kind : guarded_) plain_[kind] = true;
}

std::vector<Table> Chart::open_tables() const {
  std::vector<Table> open(tables_.begin(), tables_.end());
  for (Index t = 0; t < open.size(); ++t)
    std::copy_n(open_.begin() + first_seats_[t], open[t].usable.size(), open[t].usable.begin());
  return open;
}

std::vector<bool> Chart::thinned_for(Index kind) const {
  std::vector<bool> kept(open_.size());
  for (Index seat = 0; seat < open_.size(); ++seat) {
    kept[seat] = open_[seat] && std::ranges::none_of(bodies_->near(seat), [&](Index other) {
                   return kept[other] && bodies_->clash({kind, seat}, {kind, other});
                 });
  }
  return kept;
}

bool Chart::suits_every_open_seat(Index kind) const {
  for (Index seat = 0; seat < open_.size(); ++seat) {
    const auto is_too_near = [&](Index other) {
      const auto clashes = [&](Index theirs) { return bodies_->clash({kind, seat}, {theirs, other}); };
      return open_[other] && (clashes(kind) || std::ranges::any_of(guarded_, clashes));
    };
    if (open_[seat] && (!has_room_for({kind, seat}) || std::ranges::any_of(bodies_->near(seat), is_too_near)))
      return false;
  }
  return true;
}

void Chart::open_only(std::vector<bool> open) {
  open_ = std::move(open);
  open_at_.assign(tables_.size(), 0);
  for (Index seat = 0; seat < open_.size(); ++seat) open_at_[table_of_[seat]] += open_[seat] ? 1U : 0U;
}

void Chart::open_for(Index kind) {
  std::vector<bool> open(table_of_.size());
  for (Index seat = 0; seat < open.size(); ++seat) open[seat] = bodies_->fits({kind, seat});
  open_only(std::move(open));
  guarded_ = {kind};
}

}  // namespace strew::seating
