// What a *posed* layer adds to its rules: one that reads the true shapes of its objects, or of what they stand in.
#pragma once

#include "kernels/rules/slots.hpp"
#include "kernels/rules/species.hpp"

namespace strew::rules {

/// Each of the layer's assets has a footprint of its own for each way that it may be posed. The engines see only more
/// sizes, and bounds that are never sure of a collision.
struct Posing {
  Span<Share> stances;                // Every footprint that an object may take, by asset. Empty: not posed.
  Span<std::uint32_t> first_stances;  // By an asset's footprint, and one more for the end.
  Span<FixedSolid> obstacles;         // Those that the layer meets by their true shapes.
  Spread lift;
  bool rests = false;
  bool floats = false;
  bool tumbles = false;
  bool leaves_faces = false;   // Some pivots are off the faces that their objects stand on.
  bool may_be_buried = false;  // Some of those faces may be inside another solid.

  STREW_HOST_DEVICE bool applies() const { return !stances.empty(); }

  STREW_HOST_DEVICE Span<Share> of_asset(std::uint32_t footprint) const {
    return {&stances[first_stances[footprint]], first_stances[footprint + 1] - first_stances[footprint]};
  }
};

}  // namespace strew::rules
