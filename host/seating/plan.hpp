// Which party is in which stretch, with a way back.
#pragma once

#include <cassert>

#include "host/seating/affinity.hpp"

namespace strew::seating {

/// Numbered bags of items, each item in one at most. The order within a bag depends only on the calls made.
class Bags {
 public:
  Bags(std::size_t bags, std::size_t items) : bags_(bags), slots_(items) {}

  const std::vector<Index>& operator[](Index bag) const { return bags_[bag]; }

  void add(Index bag, Index item) {
    slots_[item] = count_of(bags_[bag]);
    bags_[bag].push_back(item);
  }

  void remove(Index bag, Index item) {
    assert(slots_[item] < bags_[bag].size() && bags_[bag][slots_[item]] == item);
    const Index last = bags_[bag].back();
    bags_[bag][slots_[item]] = last;
    slots_[last] = slots_[item];
    bags_[bag].pop_back();
  }

 private:
  std::vector<std::vector<Index>> bags_;
  std::vector<Index> slots_;
};

class Plan {
 public:
  Plan(const Hall& hall, const PartyList& list);

  const Hall& hall() const { return hall_; }
  const PartyList& list() const { return list_; }
  const Party& party(Index index) const { return list_.parties[index]; }

  /// `kNoIndex` without a seat.
  Index stretch_of(Index party) const { return stretch_of_[party]; }
  Index table_of(Index party) const;
  const std::vector<Index>& sitting(Index stretch) const { return sitting_[stretch + 1]; }
  /// The parties with no seat, but for those that are left out or that an empty hall could not take.
  const std::vector<Index>& waiting() const { return sitting_[0]; }
  bool hopeless(Index party) const;

  Index seated() const { return seated_; }
  Index room(Index stretch) const { return room_[stretch]; }
  /// The stretches that have a free seat.
  const std::vector<Index>& open() const { return open_[0]; }
  /// The sum of every stretch's room squared. It rises as the free seats come together.
  std::int64_t room_squared() const { return room_squared_; }

  /// Whether the room, the party's pin and its avoids let it join the stretch.
  bool admits(Index party, Index stretch) const;
  /// Someone at the table whom the party avoids, or `kNoIndex`.
  Index avoided_at(Index party, Index table) const;
  /// The tightest stretch with at least `wanted` free seats that admits the party, or `kNoIndex`. `turn` chooses
  /// among equals, and only `tries` of them are looked at. A pinned party gets any at its table.
  Index find_room(Index party, Index wanted, Index turn = 0, Index tries = kNoIndex) const;
  /// The most free seats in any stretch, up to a limit past which all count as equal.
  Index max_room() const;

  /// To `kNoIndex` unseats. The stretch must admit the party.
  void move(Index party, Index to);
  std::size_t mark() const { return journal_.size(); }
  void undo_to(std::size_t mark);
  /// Makes the present plan mark 0.
  void keep();

  /// Moves are scored only when this is asked, so one undone before that costs little.
  std::int64_t score();
  /// Moves made so far, undone or not: the search's clock.
  std::uint64_t work() const { return work_; }

 private:
  struct Move {
    Index party, from, to;
  };

  void shift(Index party, Index from, Index to);
  void set_room(Index stretch, Index room);

  const Hall& hall_;
  const PartyList& list_;
  std::vector<Index> stretch_of_;
  std::vector<Index> room_;
  Bags sitting_;  ///< By stretch + 1, which takes `kNoIndex` to 0.
  Bags by_room_;
  Bags open_;
  std::uint64_t rooms_present_ = 0;  ///< A bit for each bag of `by_room_` that is not empty.
  std::int64_t room_squared_ = 0;
  Index seated_ = 0;
  Affinity affinity_;
  std::vector<Move> journal_;
  std::size_t scored_ = 0;  ///< How much of the journal `affinity_` has seen.
  std::uint64_t work_ = 0;
};

}  // namespace strew::seating
