// Tracks: the lines that the objects of an `along` layer stand on, and how far from them a `gap` puts each one.
#pragma once

#include "kernels/core/degrees.hpp"
#include "kernels/core/philox.hpp"
#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::rules {

/// A segment, or an arc of a circle. A layer's pieces are measured by length, as if laid end to end.
struct TrackPiece {
  Vec<double> from;
  Vec<double> way;       // The unit tangent at `from`.
  double curvature = 0;  // Positive where it bends to the left.
  double start = 0;
  double end = 0;
  double distance = 0;     // From the shape's edge.
  double gap = 0;          // From the shape's edge to a footprint.
  std::uint32_t part = 0;  // The line, polygon or circle that it follows.
  Angle turn = 0;          // From its direction to an object's heading.
  bool on_left = false;    // The way outwards from the shape is to its left.
  bool is_inside = false;  // It lies within a polygon or a circle.
};

/// The lengths between which a slot draws its place, and the pieces that those lie on.
struct Station {
  double low = 0;
  double high = 0;
  std::uint32_t first_piece = 0;
  std::uint32_t last_piece = 0;
};

struct Tracks {
  /// Set in the `owner` of a kerb that is a whole circle, which is no edge to what stands inside it.
  static constexpr std::uint32_t kDisc = 1U << 31;

  Span<TrackPiece> pieces;
  Span<Station> stations;  // One for each slot. None: every slot draws from all the pieces.
  Bvh<Stroke> kerbs;       // The shape's edges, under a `gap`. Each one's `owner` is its part.
  double max_push = 0;     // No `gap` moves a pivot further from its track.
  double skin = 0;         // More than the chords of a curved kerb lie from it.

  STREW_HOST_DEVICE bool empty() const { return pieces.empty(); }

  /// An object's footprint changes where it stands.
  STREW_HOST_DEVICE bool by_footprint() const { return !kerbs.items.empty(); }
};

struct TrackPoint {
  Vec<double> at;
  Vec<double> way;
  const TrackPiece* piece = nullptr;

  STREW_HOST_DEVICE Vec<double> outwards() const { return piece->on_left ? left_of(way) : -left_of(way); }

  /// The direction that an object's yaw is measured from.
  STREW_HOST_DEVICE Angle heading() const { return angle_of(way) + piece->turn; }
};

/// `along` is by the measure of all the layer's pieces.
STREW_HOST_DEVICE TrackPoint point_on(const TrackPiece& piece, double along) {
  const double own = along - piece.start;
  if (piece.curvature == 0) return {piece.from + piece.way * own, piece.way, &piece};
  const auto turn = direction_at<Vec<double>>(own * piece.curvature * (180 / std::numbers::pi));
  const Vec<double> left = left_of(piece.way);
  return {piece.from + (piece.way * turn.y + left * (1 - turn.x)) * (1 / piece.curvature),
          piece.way * turn.x + left * turn.y, &piece};
}

/// The point that a random word picks for the slot `index`, evenly by length.
STREW_HOST_DEVICE TrackPoint point_along(const Tracks& tracks, std::uint32_t index, std::uint32_t word) {
  const std::uint32_t last = tracks.pieces.size - 1;
  const Station station =
      tracks.stations.empty() ? Station{0, tracks.pieces[last].end, 0, last} : tracks.stations[index];
  const double along = station.low + fraction_of(word) * (station.high - station.low);
  const std::uint32_t later = first_past(station.last_piece - station.first_piece + 1, [&](std::uint32_t i) {
    return tracks.pieces[station.first_piece + i].end > along;
  });
  return point_on(tracks.pieces[station.first_piece + later], along);
}

/// How far `shape` has to move along the unit vector `way` to be past the segment `kerb`, and `gap` from it. Minus
/// infinity if it passes by at more than that.
///
/// Any axis that leads forwards gives an upper bound, by separating the two. The least is on the normal where they last
/// touch: that of a side, or the line through a corner of each.
STREW_HOST_DEVICE double push_past(const Convex<double>& shape, const Convex<double>& kerb, Vec<double> way,
                                   double gap) {
  const double reach = gap + shape.margin + kerb.margin;
  const Vec<double> aside = left_of(way);
  if (separates(aside, kerb, shape, reach) || separates(-aside, kerb, shape, reach)) return -kInfinity;
  double least = kInfinity;
  const auto bound_by = [&](Vec<double> axis) {
    if (const double forwards = dot(axis, way); forwards > 1e-6 * length(axis))
      least = min(least, (kerb.support(axis) + shape.support(-axis) + reach * length(axis)) / forwards);
  };
  const auto bound_by_corner = [&](Vec<double> corner, double radius) {
    for (std::uint32_t end = 0; end < 2; ++end) {
      const double off = dot(corner - kerb.corner(end), aside);
      if (std::fabs(off) < radius) bound_by(way * std::sqrt(radius * radius - off * off) + aside * off);
    }
  };
  bound_by(way);
  bound_by(left_of(kerb.x_axis) * (cross(kerb.x_axis, way) < 0 ? -1.0 : 1.0));
  STREW_ROLLED
  for (std::uint32_t i = 0; i < shape.corners.size; ++i) {
    bound_by(left_of(shape.corner((i + 1) % shape.corners.size) - shape.corner(i)));
    bound_by_corner(shape.corner(i), reach);
  }
  if (shape.half_disc) bound_by_corner(shape.origin, reach + length(shape.corner(1) - shape.origin));
  return least;
}

/// How far outwards from the point an upright body has its footprint at the row's gap from the shape, and `spare` more.
/// Infinity where it has no such place: in a sharp corner, or where another part of the shape is in the way.
STREW_OUT_OF_LINE double push_for_gap(const Tracks& tracks, const Footprints& footprints, const TrackPoint& point,
                                      const Body& body, double spare) {
  const TrackPiece& piece = *point.piece;
  const Vec<double> out = point.outwards();
  const auto outer = static_cast<double>(outer_radius(footprints, body));
  const auto any_kerb = [&](double push, double leeway, auto test) {
    const std::int64_t reach = ticks_beyond(static_cast<float>(piece.gap + spare + outer + leeway));
    return any_item(tracks.kerbs, to_ticks(point.at + out * push), reach, [&](const Stroke& kerb) {
      const bool is_own = (kerb.owner & ~Tracks::kDisc) == piece.part;
      return (!piece.is_inside || kerb.owner == piece.part) &&
             test(is_own, Convex<double>{.corners = {footprints.corners.data, 2},
                                         .origin = kerb.from - point.at,
                                         .x_axis = kerb.to - kerb.from,
                                         .y_axis = {},
                                         .margin = kerb.radius});
    });
  };
  Convex<double> shape = upright_shape<double>(footprints, body);
  const double beside_a_straight = piece.gap + spare + shape.extent(-out) - piece.distance;
  // A bend may move the body out by half its radius, or in by its radius.
  const double leeway = tracks.skin;
  double push = -kInfinity;
  any_kerb(beside_a_straight, outer + leeway, [&](bool is_own, const Convex<double>& kerb) {
    const double past = is_own ? push_past(shape, kerb, out, piece.gap + spare) : -kInfinity;
    if (past <= beside_a_straight + outer / 2 + leeway) push = max(push, past);
    return false;
  });
  if (push < beside_a_straight - outer - leeway || std::fabs(push) > tracks.max_push) return kInfinity;
  shape.origin = out * push;
  const bool is_blocked = any_kerb(
      push, 0, [&](bool /*is_own*/, const Convex<double>& kerb) { return !apart(shape, kerb, piece.gap + spare / 2); });
  return is_blocked ? kInfinity : push;
}

}  // namespace strew::rules
