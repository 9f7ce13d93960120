// The random changes that the search tries.
#pragma once

#include "host/seating/dice.hpp"
#include "host/seating/plan.hpp"

namespace strew::seating {

/// Every change keeps the hard rules but may unseat someone, or do nothing. The caller judges it and may undo it.
class Moves {
 public:
  Moves(Plan& plan, Dice& dice) : plan_(plan), dice_(dice) {}

  /// Pushes a waiting party in, then one whom that left standing, and so on: an ejection chain (Glover, 1996).
  void push_in_waiting();
  /// Moves someone into a stretch with room, so that the free seats wander and meet.
  void shift_free_seats();
  /// Moves the party, alone or with those of its group beside it, to or near others of its group.
  void join_group(Index party);
  /// Exchanges everyone in the party's stretch with everyone in one near others of its group.
  void trade_stretches(Index party);

 private:
  Index any_stretch(Index party);
  Index stretch_near_group(Index party, bool next_door);
  void push(Index party, Index target, bool with_group);
  void add_group_beside(Index party, std::vector<Index>& parties);
  void clear_room(Index target, Index size);
  Index choose_victim(Index target, Index needed);
  void eject(Index party);
  void reseat_ejected(Index source);
  void refill(Index stretch);
  void continue_chain();

  Plan& plan_;
  Dice& dice_;
  std::vector<Index> moving_;
  std::vector<Index> ejected_;
};

}  // namespace strew::seating
