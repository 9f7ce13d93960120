// What a layer asks of its ground, and how a body stands on it.
#pragma once

#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/surface.hpp"
#include "kernels/rules/reason.hpp"

namespace strew::rules {

/// A cell slot's id has six bits for its level.
constexpr std::uint32_t kMaxLevels = 64;

/// A layer's liking for a part of the ground: 0 not at all, 1 as a last resort, and from there on more and more.
using Rank = std::uint16_t;
constexpr Rank kLastResort = 1;

enum class Pick : std::uint8_t { kHighest, kLowest, kNumbered, kParents };

/// Which of the floors at a point a layer takes.
struct FloorChoice {
  static constexpr std::uint32_t kSeveral = ~0U;

  Span<Rank> ranks;                // By part.
  std::uint32_t sheet = kSeveral;  // The surface, if it has only one and that is no mesh.
  Pick pick = Pick::kHighest;
  Span<std::uint8_t> numbers;  // The levels that are picked by number, ascending, from 0 at the bottom.

  /// How many floors over one point its draws can tell apart.
  STREW_HOST_DEVICE std::uint32_t levels() const { return sheet == kSeveral ? max(numbers.size, 1U) : 1; }
};

constexpr std::uint8_t kNearWall = 1;
constexpr std::uint8_t kNearRoad = kRoadPixel;
constexpr std::uint8_t kNearCorner = 4;
constexpr std::uint8_t kNearWater = kWaterPixel;
constexpr std::uint8_t kElevated = 16;
constexpr std::uint8_t kOpenField = 32;
constexpr std::uint8_t kAllTags = 63;

/// On a landmark, `kOpenField` says that it ends open field.
constexpr std::uint32_t kLandmarkTags = kAllTags - kElevated;

struct ContextRule {
  double radius = 0;  // 0: the layer has no context.
  double elevation = 0;
  std::uint8_t require = 0;
  std::uint8_t avoid = 0;
};

struct Grounding {
  bool by_pivot = false;  // Else the base plane goes through the ground under the pivot.
  bool embed = false;
  double align = 0;
  double max_gap = kInfinity;
  double max_sink = kInfinity;
};

struct GroundedPose {
  Body body;
  Floor floor;
  Vec<double> lean;      // As the body's, before rounding.
  double z = 0;          // Of the pivot.
  double clearance = 0;  // Of the base plane over the ground, at the pivot.
  double sunk = 0;       // By `embed`.
  bool hangs = false;    // By more than `max_gap`, before any sinking.

  /// The plane through the base, about the pivot.
  STREW_HOST_DEVICE Slant base() const { return {floor.slant.z + clearance, lean * (-1 / rise_of(lean))}; }
};

struct GroundConstraints {
  bool matters = false;         // Else the ground is one endless level plane, and no rule reads it or any height.
  bool heights_matter = false;  // Some rule of the scene reads how high a body reaches.
  FloorChoice choice;
  Grounding grounding;
  double min_steepness = 0;  // Tangents.
  double max_steepness = kInfinity;
  double min_altitude = -kInfinity;
  double max_altitude = kInfinity;
  double headroom = -1;  // Negative: the body's own.
  Raster mask;           // No values: none.
  ContextRule context;
  float max_lean = 0;
};

STREW_HOST_DEVICE Vec<double> lean_on(Vec<double> gradient, double align) {
  const double steepness = align == 0 ? 0 : length(gradient);
  if (steepness == 0) return {};
  if (align == 1) return gradient * (-1 / std::sqrt(1 + steepness * steepness));
  const auto angle = static_cast<Angle>(align * angle_of({1, steepness}));
  return gradient * (-direction<double>(angle).y / steepness);
}

/// The rules that read the floor under the pivot alone.
STREW_HOST_DEVICE Reason floor_reason(const GroundConstraints& ground_constraints, const Floor& floor) {
  const double steepness = length(floor.slant.gradient);
  if (steepness < ground_constraints.min_steepness || steepness > ground_constraints.max_steepness)
    return Reason::kSlope;
  const bool in_range =
      floor.slant.z >= ground_constraints.min_altitude && floor.slant.z <= ground_constraints.max_altitude;
  return in_range ? Reason::kNone : Reason::kAltitude;
}

}  // namespace strew::rules
