// What slots draw from, other than zones and cells: given points, and the objects of earlier layers.
#pragma once

#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/body.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::rules {

constexpr std::uint32_t kNoAnchor = ~0U;

/// The x of a site that has no place. It is beyond every zone and surface, so its slot is refused like any other.
constexpr double kNowhere = 4 * kLargestCoordinate;

/// A listed point, a point of a lattice, or a seat.
struct Site {
  /// Bits of `given`, which say which fields are valid.
  static constexpr std::uint8_t kAt = 1;  // Without `kAt`, the slot draws from the zone.
  static constexpr std::uint8_t kYaw = 2;
  static constexpr std::uint8_t kScale = 4;
  static constexpr std::uint8_t kFootprint = 8;
  static constexpr std::uint8_t kLevel = 16;
  static constexpr std::uint8_t kHeading = 32;  // The layer's yaw is measured from `yaw`, unless it faces something.

  Vec<double> at;
  std::uint64_t id = 0;
  Angle yaw = 0;
  float scale = 1;
  std::uint32_t anchor = kNoAnchor;
  std::uint16_t choice = 0;  // 0 for the layer's own `FloorChoice`, or one more than an index of `site_choices`.
  std::uint16_t footprint = 0;
  std::uint8_t level = 0;
  std::uint8_t given = kAt;

  STREW_HOST_DEVICE bool has(std::uint8_t field) const { return (given & field) != 0; }
};

/// A parent. Its children's slots follow those of the anchor before it, and their ids count up from `first_id`.
struct Anchor {
  Body body;
  double z = 0;
  std::uint64_t id = 0;
  std::uint64_t first_id = 0;
  std::uint32_t end_slot = 0;
  std::uint32_t zone = 0;
  std::uint32_t surface = 0;
  std::uint32_t part = 0;
  std::uint32_t layer = 0;
  Angle yaw = 0;
  Position root;  // The pivot of the parent's first ancestor, or its own.
};

/// What a layer's yaw is measured from: +x, or the way to something.
struct Facing {
  enum class To : std::uint8_t { kNothing, kPoint, kParent, kNearest, kRegion };

  To to = To::kNothing;
  Vec<double> point;
  Bvh<Body> bodies;
  Bvh<Stroke> outline;
};

}  // namespace strew::rules
