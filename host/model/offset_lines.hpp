// Offset lines: the curves at one distance from a guide. Each leg is moved aside, outer corners are rounded, and all
// that then lies nearer than that distance to the shape is cut away.
#pragma once

#include <span>

#include "host/model/bounds_index.hpp"
#include "host/model/guides.hpp"

namespace strew::model {

/// One connected curve.
struct OffsetLine {
  struct Piece : Leg {
    /// Another part of the shape is in the way, or has its own offset line there. The piece still counts towards the
    /// length, so that stations keep their step across a junction.
    bool is_hidden = false;
  };

  std::vector<Piece> pieces;
  bool is_closed = false;
};

/// Where an offset line lies from its guide.
struct Offset {
  bool on_left = false;
  double distance = 0;  // From the guide's edge. Under `side: center`, a line's edge is its axis.
};

/// True if `side` asks for a row on that side of the guide. Under `center`, further rows lie outside it, or to the
/// right.
bool has_row_on(const Guide& guide, LineSide side, bool on_left);

/// True if that side of the guide lies within a polygon or a circle.
inline bool is_within(const Guide& guide, bool on_left) { return guide.has_area() && guide.inside_is_left == on_left; }

class OffsetLines {
 public:
  /// Outlines within `seam` of each other are one. No offset may be longer than `furthest`.
  OffsetLines(std::span<const Guide> guides, LineSide side, double seam, double furthest);

  /// Inner corners can cut one guide's offset into several lines.
  std::vector<OffsetLine> of(std::size_t guide, Offset offset) const;

  /// Roughly how many pairs of legs one row at this distance has to compare, from a sample of them.
  double pairs_at(double distance) const;

  /// More than any length or position is off by.
  double rounding() const { return rounding_; }

 private:
  enum class Fate : std::uint8_t { kShown, kHidden, kCutAway };

  struct GuideLeg {
    const Curve* curve;
    const Guide* guide;
  };

  struct Job {
    const Guide* guide;
    Offset offset;
    bool is_inside;
    bool is_on_guide;  // The first row under `side: center`.
  };

  double half_width(const Guide& guide) const { return side_ == LineSide::kCenter ? 0 : guide.half_width; }
  bool heeds(const Job& job, const Guide& other) const;
  std::vector<Leg> moved_aside(const Job& job) const;
  std::vector<double> cuts_in(const Job& job, const Curve& curve) const;
  Fate fate_at(const Job& job, const Curve& place, const Curve*& cutter) const;
  bool shares_its_line(const Job& job, const Curve& place, const Guide& other, const Nearest& nearest) const;
  bool lies_in_other_area(const Job& job, const Curve& place) const;
  bool holds(const Guide& outer, const Bounds& bounds, Point point) const;

  std::span<const Guide> guides_;
  LineSide side_;
  double seam_;
  double rounding_ = 0;
  std::vector<GuideLeg> legs_;
  BoundsIndex leg_index_;
  std::vector<const Guide*> areas_;  // The outer ring of each polygon, and the circles.
  std::vector<Bounds> area_bounds_;
  BoundsIndex area_index_;
};

}  // namespace strew::model
