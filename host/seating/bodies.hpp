// The geometry of seated guests, as much of it as seating needs to know.
#pragma once

#include <vector>

#include "host/seating/index.hpp"

namespace strew::seating {

/// A guest of some `Guest::kind` on a seat. Seats are numbered through all the tables, in their order.
struct Sitter {
  Index kind = 0;
  Index seat = 0;
};

class Bodies {
 public:
  Bodies() = default;
  Bodies(const Bodies&) = delete;
  Bodies& operator=(const Bodies&) = delete;
  virtual ~Bodies() = default;

  /// True if the sitter keeps every rule but those among the guests themselves.
  virtual bool fits(Sitter sitter) = 0;

  /// True if the two collide, or break their spacing. Two of kind 0 never do, since their seats were placed together.
  virtual bool clash(Sitter a, Sitter b) = 0;

  /// The other seats on which anyone may clash with anyone on this one.
  virtual std::vector<Index> near(Index seat) const = 0;
};

}  // namespace strew::seating
