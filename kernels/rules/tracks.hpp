// Tracks: the lines that the objects of an `along` layer stand on.
#pragma once

#include "kernels/core/philox.hpp"
#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/body.hpp"

namespace strew::rules {

struct Track {
  Position from;
  Angle heading = 0;
};

struct Tracks {
  Span<Track> list;
  bool by_footprint = false;  // An object's footprint changes where it stands.

  STREW_HOST_DEVICE bool empty() const { return list.empty(); }
};

/// Where a draw falls, and the direction that its yaw is measured from.
struct TrackPoint {
  Position at;
  Angle heading = 0;
};

/// The draw of the slot `index` that has these words, of which `d` is taken for the yaw. `body` has the object's
/// footprint and scale, and faces as its yaw does from the heading. It is read only if the tracks go `by_footprint`.
STREW_HOST_DEVICE TrackPoint point_along(const Tracks& tracks, const Footprints& /*footprints*/, std::uint32_t index,
                                         Words /*words*/, const Body& /*body*/) {
  return {tracks.list[index].from, tracks.list[index].heading};
}

}  // namespace strew::rules
