#include "host/seating/runs.hpp"

#include <algorithm>

namespace strew::seating {
namespace {

// These bound the work for one first seat, however many orders a link can sit in.
constexpr Index kMaxGap = 16;
constexpr std::size_t kMaxRunsFromOneSeat = 6;
constexpr Index kMaxTrials = 1000;

/// A depth-first search over the orders of a party's guests. A *place* is a seat's number at its table, which goes on
/// past the last seat of a closed table.
class RunFinder {
 public:
  RunFinder(Chart& chart, const Party& party, Index table, Index first)
      : chart_(chart),
        waiting_(party.members),
        count_(count_of(chart.tables()[table].usable)),
        first_(first),
        end_(chart.tables()[table].closed ? first + count_ : count_),
        run_{table, {}, {}} {
    std::ranges::stable_sort(waiting_, {}, [&](Index guest) { return traits_of(guest); });
  }

  std::vector<Run> find() {
    extend(first_);
    return std::move(found_);
  }

 private:
  /// Guests with the same traits can change places.
  std::pair<Index, int> traits_of(Index guest) const {
    return {chart_.guests()[guest].kind, chart_.guests()[guest].seat};
  }
  Index seat_at(Index place) const { return chart_.first_seat(run_.table) + place % count_; }

  /// True if each seat from `from` up to the sitter's `place` is free, and covered by the sitter or the one before.
  bool is_covered(Index from, Index place, Index kind) const {
    const Sitter before{chart_.guests()[run_.sitters.back().first].kind, run_.sitters.back().second};
    for (; from < place; ++from) {
      const Index gap = seat_at(from);
      if (!chart_.is_free(gap)) return false;
      const bool by_before = before.kind != 0 && chart_.bodies().clash(before, {kind, gap});
      if (!by_before && (kind == 0 || !chart_.bodies().clash({kind, seat_at(place)}, {before.kind, gap}))) return false;
    }
    return true;
  }

  /// The first place from `next` on that the guest can take, or `kNoIndex`.
  Index place_for(Index guest, Index next) const {
    const auto [kind, pin] = traits_of(guest);
    for (Index place = next; place < std::min(end_, next + 1 + (run_.sitters.empty() ? 0 : kMaxGap)); ++place) {
      if ((pin < 0 || to_index(pin) == place % count_) && (place == next || is_covered(next, place, kind)) &&
          chart_.has_room_for({kind, seat_at(place)}))
        return place;
    }
    return kNoIndex;
  }

  bool has_passed_a_pin(Index next) const {
    return std::ranges::any_of(waiting_, [&](Index guest) {
      const int pin = traits_of(guest).second;
      return pin >= 0 && (to_index(pin) + count_ - first_) % count_ < next - first_;
    });
  }

  void extend(Index next) {
    if (waiting_.empty()) found_.push_back(run_);
    if (has_passed_a_pin(next)) return;
    for (std::size_t i = 0; i < waiting_.size() && found_.size() < kMaxRunsFromOneSeat && trials_ < kMaxTrials; ++i) {
      const Index guest = waiting_[i];
      const Index place = i > 0 && traits_of(guest) == traits_of(waiting_[i - 1]) ? kNoIndex : place_for(guest, next);
      if (place == kNoIndex) continue;
      ++trials_;
      waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(i));
      for (Index gap = next; gap < place; ++gap) run_.gaps.push_back(seat_at(gap));
      run_.sitters.emplace_back(guest, seat_at(place));
      chart_.pencil_in(guest, seat_at(place));
      extend(place + 1);
      chart_.pencil_in(kNoIndex, seat_at(place));
      run_.sitters.pop_back();
      run_.gaps.resize(run_.gaps.size() - (place - next));
      waiting_.insert(waiting_.begin() + static_cast<std::ptrdiff_t>(i), guest);
    }
  }

  Chart& chart_;
  std::vector<Index> waiting_;
  Index count_;
  Index first_;
  Index end_;
  Run run_;
  std::vector<Run> found_;
  Index trials_ = 0;
};

}  // namespace

std::vector<Run> runs_from(Chart& chart, const Party& party, Index table, Index first) {
  if (!chart.is_free(chart.first_seat(table) + first)) return {};
  return RunFinder(chart, party, table, first).find();
}

std::vector<Run> runs_at_pins(Chart& chart, const Party& party) {
  const Table& table = chart.tables()[party.pin];
  const Index count = count_of(table.usable);
  Index pin = 0;
  bool may_have_gaps = false;
  for (const Index member : party.members) {
    const Guest& guest = chart.guests()[member];
    if (guest.seat >= 0) pin = std::max(pin, to_index(guest.seat));
    may_have_gaps = may_have_gaps || guest.kind != 0;
  }
  if (pin >= count) return {};
  const Index longest = 1 + (count_of(party.members) - 1) * (may_have_gaps ? 1 + kMaxGap : 1);
  std::vector<Run> runs;
  for (Index back = 0; back < std::min(longest, table.closed ? count : pin + 1); ++back)
    std::ranges::move(runs_from(chart, party, party.pin, (pin + count - back) % count), std::back_inserter(runs));
  return runs;
}

}  // namespace strew::seating
