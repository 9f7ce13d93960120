#include "host/compile/tracks.hpp"

#include "host/compile/regions.hpp"
#include "host/model/units.hpp"
#include "kernels/rules/sites.hpp"

namespace strew::compile {

rules::Tracks compile_tracks(Arena& arena, const model::Scene& scene, const model::Layer& layer) {
  const auto* along = layer.request_as<model::AlongRequest>();
  if (along == nullptr) return {};
  const model::Tracks& laid = along->tracks;
  // With no line to stand on, a `count` is still asked for, and has nowhere to go.
  if (laid.pieces.empty())
    return {arena.keep<rules::TrackPiece>({{.from = {rules::kNowhere, 0}, .way = {1, 0}}}), {}, {}};

  std::vector<rules::TrackPiece> pieces;
  pieces.reserve(laid.pieces.size());
  for (const model::TrackPiece& piece : laid.pieces) {
    pieces.push_back({vec_of(piece.curve.from), vec_of(piece.curve.way), piece.curve.curvature,
                      pieces.empty() ? 0 : pieces.back().end, piece.end, piece.distance, piece.gap, piece.part,
                      rules::Angle{piece.quarters} << 30, piece.on_left, piece.is_inside});
  }
  std::vector<rules::Station> stations;
  stations.reserve(laid.stations.size());
  for (const auto& [at, on] : laid.stations) stations.push_back({at.min, at.max, on.min, on.max});
  std::vector<rules::Stroke> kerbs;
  kerbs.reserve(laid.kerbs.size());
  for (const auto& [capsule, part, is_disc] : laid.kerbs)
    kerbs.push_back(
        {vec_of(capsule.from), vec_of(capsule.to), capsule.radius, part | (is_disc ? rules::Tracks::kDisc : 0)});
  return {arena.keep(std::move(pieces)), arena.keep(std::move(stations)), index_strokes(arena, kerbs), laid.push,
          model::kSkinInMetres / model::metres_per_unit(scene.units)};
}

}  // namespace strew::compile
