// What `along` says, and the tracks that follow from it: the lines on which its objects' pivots lie.
#pragma once

#include <cstdint>
#include <vector>

#include "host/model/geometry.hpp"

namespace strew::model {

constexpr std::uint32_t kMaxRows = 10'000;

/// The most straight pieces and bends of a layer's offset lines, over all sides and rows.
constexpr std::uint64_t kMaxTrackPieces = std::uint64_t{1} << 24;

enum class LineSide : std::uint8_t { kCenter, kLeft, kRight, kBoth, kInside, kOutside };
enum class Turn : std::uint8_t { kForward, kToward, kAway };

struct Along {
  Region shape;
  std::vector<Capsule> arcs;  // Circles. A short capsule of `shape` with both ends on one is a chord of a true arc.
  Range<double> every;        // 0: the layer has a `count` instead.
  LineSide side = LineSide::kCenter;
  double distance = 0;  // From the shape's edge. 0 under `kCenter`.
  bool is_gap = false;  // `distance` is to the footprint, and else to the pivot.
  std::uint32_t rows = 1;
  double row_step = 0;
  Turn turn = Turn::kForward;

  bool has_stations() const { return every.max > 0; }
};

/// A segment, or an arc of a circle.
struct Curve {
  Point from;
  Point way;  // The unit tangent at `from`.
  double length = 0;
  double curvature = 0;  // Positive where it bends to the left.
};

struct TrackPiece {
  Curve curve;
  double end = 0;             // Its far end, by length along all the layer's pieces laid end to end.
  double distance = 0;        // From the shape's edge to the piece.
  double gap = 0;             // Under `gap`, from the shape's edge to a footprint in this row.
  std::uint32_t part = 0;     // The line, polygon or circle that it follows.
  std::uint8_t quarters = 0;  // Quarter turns anticlockwise, from the piece's direction to an object's heading.
  bool on_left = false;       // The way outwards from the shape is to the piece's left.
  bool is_inside = false;     // It lies within a polygon or a circle.
};

/// Where one slot may stand, by the measure of `TrackPiece::end`.
struct Station {
  Range<double> at;
  Range<std::uint32_t> pieces;  // The first and the last that it may be on.
};

/// What a `gap` is kept from.
struct Kerb {
  Capsule capsule;
  std::uint32_t part = 0;
  bool is_disc = false;  // It is a whole circle, and so no edge to what lies inside.
};

struct Tracks {
  std::vector<TrackPiece> pieces;
  std::vector<Station> stations;  // One for each slot, under `every`.
  std::vector<Kerb> kerbs;        // Empty without a `gap`.
  double push = 0;                // No pivot is further from its track, jitter aside.
  Bounds bounds;                  // Holds every pivot, jitter aside.
};

}  // namespace strew::model
