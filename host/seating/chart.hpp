// The seating chart: who is on which seat, by their true footprints.
#pragma once

#include "host/seating/assign.hpp"
#include "host/seating/bodies.hpp"

namespace strew::seating {

/// A party side by side at one table.
struct Run {
  Index table = 0;
  std::vector<std::pair<Index, Index>> sitters;  ///< Guests and their seats.
  std::vector<Index> gaps;                       ///< The seats between them, which a wide asset covers.
};

/// Seats are numbered as for `Bodies`. The *plain* kinds are those that the search may put on any *open* seat: each
/// fits there, and clashes with nobody on a taken seat, and with no plain kind on another open one.
class Chart {
 public:
  /// The usual kind is the most common that fits most seats side by side. It decides which seats are open.
  Chart(std::span<const Table> tables, std::span<const Guest> guests, Bodies& bodies);

  std::span<const Table> tables() const { return tables_; }
  std::span<const Guest> guests() const { return guests_; }
  Bodies& bodies() const { return *bodies_; }

  Index first_seat(Index table) const { return first_seats_[table]; }
  Index table_of(Index seat) const { return table_of_[seat]; }
  /// By guest.
  const std::vector<Seat>& seats() const { return seats_; }

  bool is_free(Index seat) const { return holders_[seat] == kNoIndex; }
  Index free_at(Index table) const { return free_at_[table]; }
  Index open_at(Index table) const { return open_at_[table]; }
  bool is_open(Index seat) const { return open_[seat]; }
  bool is_plain(Index kind) const { return plain_[kind]; }

  /// True if the seat is free, and the sitter fits there and clashes with nobody.
  bool has_room_for(Sitter sitter) const;

  /// The open seats that the run would take, or leave with no room. Ascending.
  std::vector<Index> closed_by(const Run& run) const;

  /// How many open seats a guest of this kind usually takes.
  Index width_of(Index kind) const;

  /// Puts a guest on a seat, or with `kNoIndex` frees it, and changes nothing else. For trying a run.
  void pencil_in(Index guest, Index seat) { holders_[seat] = guest; }

  /// `closed` is the run's `closed_by`.
  void take(const Run& run, std::span<const Index> closed);
  /// Undoes the latest `take`.
  void give_back(const Run& run, std::span<const Index> closed);

  /// Closes the seats on which the usual kind would clash with itself, and finds the plain kinds. None is before that.
  void settle_plain_kinds();

  /// The tables, with only their open seats usable.
  std::vector<Table> open_tables() const;

 private:
  /// Of the open seats, in order, those on which the kind does not clash with itself on an earlier one of them.
  std::vector<bool> thinned_for(Index kind) const;
  bool suits_every_open_seat(Index kind) const;
  void open_only(std::vector<bool> open);
  void open_for(Index kind);

  std::span<const Table> tables_;
  std::span<const Guest> guests_;
  Bodies* bodies_;
  std::vector<Index> first_seats_;
  std::vector<Index> table_of_;
  std::vector<Index> holders_;  ///< By seat: a guest, `kGap` or `kNoIndex`.
  std::vector<Seat> seats_;
  std::vector<bool> open_;
  std::vector<Index> free_at_;
  std::vector<Index> open_at_;
  std::vector<Index> common_kinds_;  ///< The most common first.
  std::vector<Index> guarded_;       ///< The kinds that an open seat keeps room for. The usual one is first.
  bool usual_is_plain_ = false;
  std::vector<bool> plain_;
};

}  // namespace strew::seating
