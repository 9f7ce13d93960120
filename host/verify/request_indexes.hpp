// The shapes that say where a layer's objects stand and which way they face, indexed for the verifier's checks.
#pragma once

#include "host/model/guides.hpp"
#include "host/model/plots.hpp"
#include "host/verify/regions.hpp"

namespace strew::verify {

struct IndexedRequest {
  /// `foreign`: the rows are another tool's, so their ids say nothing.
  IndexedRequest(const model::Scene& scene, const model::Layer& layer, bool foreign);

  BoundsIndex sites;  // Listed points or stations, and only for another tool's rows.

  std::vector<model::Guide> guides;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> legs;  // Each as its guide, and its place in that.
  BoundsIndex leg_index;

  std::vector<model::Plot> plots;
  std::vector<IndexedRegion> plot_regions;
  BoundsIndex plot_index;

  std::vector<model::Capsule> faced;  // The sides and round parts of the region that the layer faces.
  BoundsIndex faced_index;
};

/// Calls `visit(curve)` for the stretch of each piece that a station may be on.
template <typename Visit>
void for_each_stretch(const model::Tracks& tracks, const model::Station& station, Visit visit) {
  for (std::uint32_t i = station.pieces.min; i <= station.pieces.max; ++i) {
    const model::TrackPiece& piece = tracks.pieces[i];
    const auto own = [&](double at) {
      return std::clamp(at - piece.end + piece.curve.length, 0.0, piece.curve.length);
    };
    visit(model::part_of(piece.curve, own(station.at.min), own(station.at.max)));
  }
}

}  // namespace strew::verify
