#include "host/model/tracks.hpp"

#include <fmt/format.h>

#include "host/model/degrees.hpp"
#include "host/model/extents.hpp"
#include "host/model/limits.hpp"
#include "host/model/offset_lines.hpp"
#include "host/model/units.hpp"
#include "kernels/core/parallel.hpp"
#include "kernels/geometry/position.hpp"

namespace strew::model {
namespace {

/// How far the chords that stand for a curved kerb may lie from it.
constexpr double kKerbSagittaInMetres = 2e-5;

/// Each leg is compared with all those near its offset line. So many pairs take about a minute.
constexpr double kMaxPairsOfLegs = 5e8;

/// One row on one side of one guide.
struct TrackRow {
  std::size_t guide = 0;
  Offset offset;
  double gap = 0;
  std::vector<OffsetLine> lines{};
};

[[noreturn]] void reject_along(const Layer& layer, const std::string& why) {
  throw InputError(layer.where, fmt::format("`along` in layer '{}' {}", layer.name, why));
}

void check_along(const Layer& layer, const Along& along, std::span<const Guide> guides) {
  const auto is_length = [](double value) { return value >= 0 && value <= rules::kLargestCoordinate; };
  if (!is_length(along.distance) || !is_length(along.row_step) || !is_length(along.every.min) ||
      !is_length(along.every.max) || along.every.min > along.every.max || along.rows < 1 || along.rows > kMaxRows ||
      !is_length(along.distance + along.row_step * (along.rows - 1)))
    reject_along(layer, "has a distance or a number of rows that is out of range");
  std::uint64_t pieces = 0;
  for (const Guide& guide : guides) {
    pieces += 2 * guide.legs.size() * along.rows * (along.side == LineSide::kBoth ? 2 : 1);
    if (guide.inside_is_left || (along.side != LineSide::kInside && along.side != LineSide::kOutside)) continue;
    const Point start = guide.legs[0].curve.from;
    reject_along(layer,
                 fmt::format("has an open line, from ({:.9g}, {:.9g}), which has no inside or outside; use `side: "
                             "left`, `right` or `both`",
                             start.x, start.y));
  }
  if (pieces > kMaxTrackPieces)
    reject_along(layer,
                 fmt::format("has more than the limit of {} sides and corners in all its rows", kMaxTrackPieces));
}

std::uint8_t quarters_of(Turn turn, bool on_left, bool is_reversed) {
  if (turn == Turn::kForward) return is_reversed ? 2 : 0;
  return on_left == (turn == Turn::kAway) ? 1 : 3;
}

/// How far a footprint reaches from its pivot in a direction.
double reach_towards(const Plan& plan, Point way) {
  if (plan.form == Form::kSemicircle) return plan.radius * (way.y > 0 ? 1 : std::abs(way.x));
  double furthest = plan.corners.empty() ? plan.radius : -kUnlimited;
  for (const Point corner : plan.corners) furthest = std::max(furthest, dot(corner, way));
  return furthest;
}

/// About the least that any of the layer's footprints reaches towards the line. Under `gap` the track lies that much
/// further out, so that objects which are all alike have their pivots on it.
double least_reach(const Scene& scene, const Layer& layer, Turn turn, bool on_left) {
  constexpr int kSamples = 16;
  const double to_line = (on_left ? -90 : 90) - 90.0 * quarters_of(turn, on_left, false);
  double least = layer.assets.empty() ? 0 : kUnlimited;
  for (std::size_t i = 0; i < layer.assets.size(); ++i) {
    const Species species = layer.species_at(i);
    const Range<double> yaw = layer.face.to == FaceTo::kNothing ? species.yaw : Range<double>{0, 360};
    const double scale = species.scale_by == kNoField ? species.scale.min : layer.scale.min;
    for (int sample = 0; sample <= kSamples; ++sample) {
      const Point way = direction_at(to_line - yaw.min - (yaw.max - yaw.min) * sample / kSamples);
      least = std::min(least, scale * reach_towards(scene.assets[layer.assets[i].asset], way));
    }
  }
  return std::max(least, 0.0);
}

/// The distance that was asked for, with what it takes for the rules to accept an object that touches the shape itself.
double cleared_distance(const Layer& layer, const Along& along, std::span<const Guide> guides) {
  if (along.side == LineSide::kCenter) return 0;
  const double distance = std::max(along.distance, along.shape.slack);
  if (layer.is_exact()) return distance;
  // The slack of an arc is that of its chords, which the tracks do not follow.
  const bool has_arcs = std::ranges::any_of(guides, [](const Guide& guide) {
    return guide.kind == Guide::Kind::kLine && guide.legs[0].curve.curvature != 0;
  });
  return (has_arcs ? distance : along.distance + along.shape.slack) * (1 + 5e-6) + 1e-6;
}

std::vector<TrackRow> rows_of(const Scene& scene, const Layer& layer, const Along& along,
                              std::span<const Guide> guides) {
  const double first = cleared_distance(layer, along, guides);
  const double left_reach = along.is_gap ? least_reach(scene, layer, along.turn, true) : 0;
  const double right_reach = along.is_gap ? least_reach(scene, layer, along.turn, false) : 0;
  std::vector<TrackRow> rows;
  for (std::size_t guide = 0; guide < guides.size(); ++guide) {
    for (const bool on_left : {true, false}) {
      for (std::uint32_t row = 0; row < along.rows && has_row_on(guides[guide], along.side, on_left); ++row) {
        const double distance = first + row * along.row_step;
        rows.push_back({guide, {on_left, distance + (on_left ? left_reach : right_reach)}, distance});
      }
    }
  }
  return rows;
}

/// How stations divide one line.
struct Stepping {
  double count = 0;
  double step = 0;
  double play = 0;  // How far a seed may move a station either way, with every step still in its range.
};

Stepping stepping_of(const OffsetLine& line, Range<double> every, double rounding) {
  double total = 0;
  for (const OffsetLine::Piece& piece : line.pieces) total += piece.curve.length;
  Stepping stepping{.step = (every.min + every.max) / 2};
  stepping.count = std::floor((total + rounding) / stepping.step) + 1;
  if (line.is_closed) {
    const double fewest = std::ceil(total / every.max);
    const double most = std::floor(total / every.min);
    const double nearest = std::max(std::round(total / stepping.step), 1.0);
    stepping.count = fewest <= most ? std::clamp(nearest, fewest, most) : nearest;
    stepping.step = total / stepping.count;
  }
  stepping.play = std::max(std::min(stepping.step - every.min, every.max - stepping.step), 0.0) / 2;
  return stepping;
}

/// Takes offset lines one after another, and lists their pieces and stations.
class TrackList {
 public:
  TrackList(const Along& along, double rounding, Tracks& tracks)
      : along_(&along), give_(100 * rounding), tracks_(&tracks) {}

  void add(const Guide& guide, const TrackRow& row, const OffsetLine& line) {
    const Stepping stepping = along_->has_stations() ? stepping_of(line, along_->every, give_) : Stepping{};
    double along = 0;
    for (auto piece = line.pieces.begin(); piece != line.pieces.end();) {
      for (; piece != line.pieces.end() && piece->is_hidden; ++piece) along += piece->curve.length;
      const auto first = static_cast<std::uint32_t>(tracks_->pieces.size());
      const double start = along;
      for (; piece != line.pieces.end() && !piece->is_hidden; ++piece) {
        along += piece->curve.length;
        add_piece(guide, row, *piece);
      }
      if (along_->has_stations() && tracks_->pieces.size() > first) add_stations(stepping, first, {start, along});
    }
  }

  /// Where lines meet or cross, several may have a station at the same point. The first is kept.
  void drop_doubles() {
    const double grid = std::min(0x1p-16, along_->every.max / 16);
    std::vector<std::pair<Point, std::uint32_t>> sorted(places_.size());
    for (std::uint32_t i = 0; i < sorted.size(); ++i)
      sorted[i] = {{std::round(places_[i].x / grid), std::round(places_[i].y / grid)}, i};
    std::ranges::sort(sorted);
    std::vector<bool> is_double(sorted.size());
    for (std::size_t i = 1; i < sorted.size(); ++i)
      is_double[sorted[i].second] = sorted[i].first == sorted[i - 1].first;
    std::vector<Station>& stations = tracks_->stations;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < stations.size(); ++i) {
      if (!is_double[i]) stations[kept++] = stations[i];
    }
    stations.resize(kept);
  }

 private:
  double start_of(std::size_t piece) const { return piece > 0 ? tracks_->pieces[piece - 1].end : 0; }

  void add_piece(const Guide& guide, const TrackRow& row, const Leg& leg) {
    const bool on_left = row.offset.on_left;
    tracks_->bounds.add(bounds_of(leg.curve));
    tracks_->pieces.push_back({leg.curve, start_of(tracks_->pieces.size()) + leg.curve.length, row.offset.distance,
                               row.gap, guide.part, quarters_of(along_->turn, on_left, leg.is_reversed), on_left,
                               is_within(guide, on_left)});
  }

  /// Adds the stations of the pieces from `first` on, which cover that `span` of their line.
  void add_stations(const Stepping& stepping, std::uint32_t first, Range<double> span) {
    const std::vector<TrackPiece>& pieces = tracks_->pieces;
    const auto measure = [&](double along) {
      return std::clamp(start_of(first) + (along - span.min), start_of(first), pieces.back().end);
    };
    // A station on a corner heads along the piece that starts there.
    const auto piece_at = [&](double at) {
      return static_cast<std::uint32_t>(
          std::ranges::upper_bound(pieces.begin() + first, pieces.end() - 1, at + give_, {}, &TrackPiece::end) -
          pieces.begin());
    };
    const double end = std::min(std::floor((span.max + give_) / stepping.step) + 1, stepping.count);
    for (auto i = static_cast<std::int64_t>(std::ceil(std::max(span.min - give_, 0.0) / stepping.step));
         i < static_cast<std::int64_t>(end); ++i) {
      const double along = static_cast<double>(i) * stepping.step;
      const Range<double> at{measure(along - stepping.play), measure(along + stepping.play)};
      tracks_->stations.push_back({at, {piece_at(at.min), piece_at(at.max)}});
      const std::uint32_t piece = piece_at(measure(along));
      places_.push_back(point_on(pieces[piece].curve, measure(along) - start_of(piece)));
    }
  }

  const Along* along_;
  double give_;
  Tracks* tracks_;
  std::vector<Point> places_;  // By station: where it is before any seed moves it.
};

/// A circle is a disc to what stands outside it, and a ring of chords to what stands inside.
std::vector<Kerb> kerbs_of(std::span<const Guide> guides, LineSide side, double sagitta) {
  constexpr double kMaxChordsPerRadian = 2048;
  std::vector<Kerb> kerbs;
  for (const Guide& guide : guides) {
    if (guide.kind == Guide::Kind::kCircle) {
      const Curve& rim = guide.legs[0].curve;
      kerbs.push_back({{centre_of(rim), centre_of(rim), 1 / rim.curvature}, guide.part, true});
      if (!has_row_on(guide, side, true)) continue;
    }
    for (const Leg& leg : guide.legs) {
      const double bend = std::abs(leg.curve.curvature);
      const double wanted = leg.curve.length * std::min(std::sqrt(bend / (8 * sagitta)), bend * kMaxChordsPerRadian);
      const int chords = static_cast<int>(wanted) + 1;
      const auto corner = [&](int i) { return point_on(leg.curve, leg.curve.length * i / chords); };
      for (int i = 0; i < chords; ++i) kerbs.push_back({{corner(i), corner(i + 1), guide.half_width}, guide.part});
    }
  }
  return kerbs;
}

void check_stations(const Layer& layer, const Along& along, std::span<const TrackRow> rows) {
  double stations = 0;
  for (const TrackRow& row : rows) {
    for (const OffsetLine& line : row.lines) stations += stepping_of(line, along.every, 0).count;
  }
  if (stations > kMaxSites)
    reject_along(layer, fmt::format("has more than {} points; give it a longer `every`", kMaxSites));
}

}  // namespace

void lay_tracks(const Scene& scene, Layer& layer) {
  auto* along = std::get_if<AlongRequest>(&layer.request);
  if (along == nullptr) return;
  const std::vector<Guide> guides = guides_of(*along);
  check_along(layer, *along, guides);
  const double metre = 1 / metres_per_unit(scene.units);
  Tracks tracks;
  if (along->is_gap) {
    // A footprint's own reach differs from the least by up to two radii, and a bend moves it by up to one more.
    tracks.push = std::min(3.01 * widest_reach(scene, layer) + kSkinInMetres * metre, rules::kLargestCoordinate);
    tracks.kerbs = kerbs_of(guides, along->side, kKerbSagittaInMetres * metre);
  }

  std::vector<TrackRow> rows = rows_of(scene, layer, *along, guides);
  const double furthest = along->distance + (along->rows - 1) * along->row_step + tracks.push;
  const OffsetLines offsets(guides, along->side, kSkinInMetres * metre + 2 * along->shape.slack, furthest);
  if (offsets.pairs_at(furthest) * along->rows * (along->side == LineSide::kBoth ? 2 : 1) > kMaxPairsOfLegs)
    reject_along(layer, "has too many corners within reach of each other; simplify its shape, or keep nearer to it");
  parallel_chunks(rows.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) rows[i].lines = offsets.of(rows[i].guide, rows[i].offset);
  });
  if (along->has_stations()) check_stations(layer, *along, rows);

  TrackList laying(*along, offsets.rounding(), tracks);
  for (const TrackRow& row : rows) {
    for (const OffsetLine& line : row.lines) laying.add(guides[row.guide], row, line);
  }
  laying.drop_doubles();
  tracks.bounds = tracks.bounds.grown(tracks.push + kSkinInMetres * metre);
  if (std::max({-tracks.bounds.low.x, -tracks.bounds.low.y, tracks.bounds.high.x, tracks.bounds.high.y}) >
      rules::kLargestCoordinate)
    reject_along(layer, "reaches beyond the world");
  along->tracks = std::move(tracks);
}

}  // namespace strew::model
