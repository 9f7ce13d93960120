// Packed polygons: polygons of many corners, in a few bytes for each corner. Their sides and trapezoids are made as
// they are needed.
#pragma once

#include "kernels/geometry/bvh.hpp"

namespace strew::rules {

/// A piece of a polygon's interior, between two heights.
struct Trapezoid {
  double bottom = 0;
  double top = 0;
  double bottom_left = 0;
  double bottom_right = 0;
  double top_left = 0;
  double top_right = 0;
  std::uint32_t owner = 0;
};

/// A trapezoid by the numbers of corners. Side i runs from corner i to corner i + 1.
struct Piece {
  std::uint32_t left_side = 0;
  std::uint32_t right_side = 0;
  std::uint32_t bottom_corner = 0;  // A corner that lies at the height of the bottom.
  std::uint32_t top_corner = 0;
};

/// Consecutive sides or pieces of one polygon. Circles share the corners and pieces of a circle of radius 1.
struct Stretch {
  static constexpr std::uint32_t kMaxItems = 32;

  Box box;
  Vec<double> origin;
  double scale = 1;
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  STREW_HOST_DEVICE Vec<double> place(Vec<double> corner) const { return origin + corner * scale; }
};

struct PackedPolygons {
  Span<Vec<double>> corners;  // Ring after ring, each with its first corner again at its end.
  Span<Piece> pieces;
  Bvh<Stretch> sides;
  Bvh<Stretch> interior;
};

STREW_HOST_DEVICE double area_of(const Trapezoid& piece) {
  return (piece.top - piece.bottom) * ((piece.bottom_right - piece.bottom_left) + (piece.top_right - piece.top_left)) /
         2;
}

/// The x of a side at height `y`. It is exact at both ends.
STREW_HOST_DEVICE double x_at(Vec<double> low, Vec<double> high, double y) {
  return y == high.y ? high.x : low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x);
}

/// A circle's thinnest pieces may have no area, once their corners are rounded.
STREW_HOST_DEVICE Trapezoid trapezoid_of(Span<Vec<double>> corners, const Stretch& stretch, const Piece& piece) {
  const double bottom = stretch.place(corners[piece.bottom_corner]).y;
  const double top = stretch.place(corners[piece.top_corner]).y;
  const auto x_of = [&](std::uint32_t side, double y) {
    const Vec<double> from = stretch.place(corners[side]);
    const Vec<double> to = stretch.place(corners[side + 1]);
    return from.y < to.y ? x_at(from, to, y) : x_at(to, from, y);
  };
  return {bottom,
          top,
          x_of(piece.left_side, bottom),
          x_of(piece.right_side, bottom),
          x_of(piece.left_side, top),
          x_of(piece.right_side, top)};
}

/// True if `test(from, to)` accepts a side. `test` is offered at least the sides within `reach` ticks, each with its
/// lexicographically smaller end first.
template <typename Test>
STREW_HOST_DEVICE bool any_side(const PackedPolygons& polygons, Position at, std::int64_t reach, Test test) {
  return any_item(polygons.sides, at, reach, [&](const Stretch& stretch) {
    if (!box_in_reach(stretch.box, at, reach)) return false;
    const Box about = box_about(at, reach + 4);  // Boxes reach a few ticks beyond what they hold.
    const Vec<double> low = to_units<double>(about.low);
    const Vec<double> high = to_units<double>(about.high);
    for (std::uint32_t side = stretch.first; side < stretch.first + stretch.count; ++side) {
      const Vec<double> a = stretch.place(polygons.corners[side]);
      const Vec<double> b = stretch.place(polygons.corners[side + 1]);
      if (max(a.x, b.x) < low.x || min(a.x, b.x) > high.x || max(a.y, b.y) < low.y || min(a.y, b.y) > high.y) continue;
      const bool backwards = b.x < a.x || (b.x == a.x && b.y < a.y);
      if (test(backwards ? b : a, backwards ? a : b)) return true;
    }
    return false;
  });
}

/// True if `test` accepts a trapezoid of the stretch. `test` is offered the trapezoids that meet the heights from `low`
/// to `high`.
template <typename Test>
STREW_HOST_DEVICE bool any_trapezoid(const PackedPolygons& polygons, const Stretch& stretch, double low, double high,
                                     Test test) {
  for (std::uint32_t i = stretch.first; i < stretch.first + stretch.count; ++i) {
    const Piece& piece = polygons.pieces[i];
    if (stretch.place(polygons.corners[piece.top_corner]).y < low ||
        stretch.place(polygons.corners[piece.bottom_corner]).y > high)
      continue;
    const Trapezoid trapezoid = trapezoid_of(polygons.corners, stretch, piece);
    if (area_of(trapezoid) > 0 && test(trapezoid)) return true;
  }
  return false;
}

/// An entry of the cumulative distribution from which a random word chooses a piece.
struct PiecePick {
  std::uint32_t piece = 0;      // The stretch's number times `Stretch::kMaxItems`, plus the piece's number in it.
  std::uint32_t last_word = 0;  // The largest random word that picks the piece.
  std::uint32_t last_word_of_first_patch = 0;  // The largest word that picks the first of its two patches.
};

/// The pieces of packed polygons, in the order in which words choose them.
struct PackedPicks {
  Span<Vec<double>> corners;
  Span<Piece> pieces;
  Span<Stretch> stretches;
  Span<PiecePick> picks;

  STREW_HOST_DEVICE Trapezoid trapezoid(std::uint32_t piece) const {
    const Stretch& stretch = stretches[piece / Stretch::kMaxItems];
    assert(piece % Stretch::kMaxItems < stretch.count);
    return trapezoid_of(corners, stretch, pieces[stretch.first + piece % Stretch::kMaxItems]);
  }
};

}  // namespace strew::rules
