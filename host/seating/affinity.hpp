// The score, kept up to date as parties come and go.
#pragma once

#include "host/seating/parties.hpp"
#include "host/seating/spread.hpp"

namespace strew::seating {

/// Takes each group in a stretch to sit in one row. Only links that mix groups can prevent that.
class Affinity {
 public:
  Affinity(const Hall& hall, std::size_t groups);

  /// Either stretch may be `kNoIndex`: no seat.
  void move(const Party& party, Index from, Index to);
  /// Adds a party that is left out of the search, for the others of its groups to join.
  void hold(const Party& party);
  std::int64_t total();

 private:
  struct Group {
    Spread spread;
    std::int64_t charged = 0;  ///< The length that `total_` holds.
    bool stale = false;
  };

  void change(const Party& party, Index stretch, std::int64_t sign);
  void change_spread(Index index, const Site& site, std::int64_t sign);

  const Hall& hall_;
  std::vector<std::vector<Share>> at_table_;    ///< By table, each list in order of group.
  std::vector<std::vector<Share>> in_stretch_;  ///< By stretch, at tables with several stretches.
  std::vector<Group> groups_;
  std::vector<Index> stale_;
  std::int64_t total_ = 0;
};

}  // namespace strew::seating
