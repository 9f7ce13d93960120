// Guides: the lines and outlines of the shape that a layer runs `along`, each joined up from end to end.
#pragma once

#include "host/model/curve.hpp"

namespace strew::model {

/// One stretch of a guide.
struct Leg {
  Curve curve;
  bool is_reversed = false;  // The user's line runs the other way.
};

struct Guide {
  enum class Kind : std::uint8_t { kLine, kRing, kCircle, kPoint };

  Kind kind = Kind::kLine;
  std::vector<Leg> legs;   // A point has one, of no length.
  std::uint32_t part = 0;  // The rings of one polygon share it.
  double half_width = 0;   // Of a line.
  bool is_closed = true;
  std::optional<bool> inside_is_left;  // None for an open line that is no arc.

  bool has_area() const { return kind == Kind::kRing || kind == Kind::kCircle; }
};

/// The rings of the polygons, the lines, and then the circles and points. Lines of one width are joined where they meet
/// end to end; where they run against each other, only if `side` does not tell left from right.
std::vector<Guide> guides_of(const Along& along);

}  // namespace strew::model
