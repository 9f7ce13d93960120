// The ground constraints: what a layer asks of its ground, and how a body stands on it.
#pragma once

#include "kernels/geometry/angle.hpp"
#include "kernels/geometry/surface.hpp"
#include "kernels/rules/field.hpp"
#include "kernels/rules/reach.hpp"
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
  std::uint32_t sheet = kSeveral;  // The layer's surface, if it has only one and that is no mesh.
  Pick pick = Pick::kHighest;
  Span<std::uint8_t> numbers;  // The levels that are picked by number, ascending, from 0 at the bottom.

  /// How many floors over one point the layer's draws can tell apart.
  STREW_HOST_DEVICE std::uint32_t levels() const { return sheet == kSeveral ? max(numbers.size, 1U) : 1; }
};

constexpr std::uint8_t kNearWall = 1;
constexpr std::uint8_t kNearRoad = kRoadPixel;
constexpr std::uint8_t kNearCorner = 4;
constexpr std::uint8_t kNearWater = kWaterPixel;
constexpr std::uint8_t kElevated = 16;
constexpr std::uint8_t kOpenField = 32;
constexpr std::uint8_t kAllTags = 63;

/// The tags that a landmark can carry. On a landmark, `kOpenField` says that the landmark ends open field.
constexpr std::uint32_t kLandmarkTags = kAllTags - kElevated;

struct ContextRule {
  double radius = 0;  // 0: the layer has no context.
  double elevation = 0;
  std::uint8_t require = 0;
  std::uint8_t avoid = 0;
};

/// How a body is set on its floor, and how closely it must fit. A layer with species has bounds over them here, and
/// `grounding_of` gives each body's own.
struct Grounding {
  bool by_pivot = false;  // The pivot is on the ground. If false, the base plane goes through the ground there.
  bool embed = false;
  double align = 0;
  double max_gap = kInfinity;
  double max_sink = kInfinity;
  Vec<double> tilt;  // The plan part of the unit axis that `lean` alone would give.
  double depth = 0;  // How much further `sink` lowers the body.

  /// False if a body on level ground stays upright, with its base on the ground.
  STREW_HOST_DEVICE bool is_uneven() const { return depth > 0 || tilt.x != 0 || tilt.y != 0; }
};

/// Limits on the floor under a pivot.
struct FloorLimits {
  double min_steepness = 0;  // Steepness is the tangent of the slope.
  double max_steepness = kInfinity;
  double min_altitude = -kInfinity;
  double max_altitude = kInfinity;
};

/// A body standing on its floor.
struct GroundedPose {
  Body body;
  Floor floor;
  Vec<double> lean;      // `body.lean` before rounding to floats.
  double z = 0;          // The height of the pivot.
  double clearance = 0;  // The height of the base plane over the ground, at the pivot.
  double sunk = 0;       // How far `embed` and `sink` have sunk the body.
  // The deepest gap under the base before it was sunk, or infinity over nothing. NaN unless it has been measured.
  double gap = kNotANumber;

  /// The plane through the base, about the pivot.
  STREW_HOST_DEVICE Slant base() const { return {floor.slant.z + clearance, lean * (-1 / rise_of(lean))}; }
};

struct GroundConstraints {
  bool matters = false;         // If false, the ground is one endless level plane, and no rule reads it or any height.
  bool heights_matter = false;  // Some rule of the scene reads how high a body reaches.
  FloorChoice choice;
  Grounding grounding;
  FloorLimits limits;
  double headroom = -1;  // Negative: the body's own height.
  Mask mask;             // In ranked cells it includes the density or the spacing, where those vary.
  ContextRule context;
  float max_lean = 0;
  bool in_sight = false;  // Each child must be in sight of its parent.
  ReachRule reach{};
};

/// The plan part of a body's unit axis on ground of this gradient. `align` runs from 0, upright, to 1, along the
/// normal.
STREW_HOST_DEVICE Vec<double> lean_on(Vec<double> gradient, double align) {
  const double steepness = align == 0 ? 0 : length(gradient);
  if (steepness == 0) return {};
  if (align == 1) return gradient * (-1 / std::sqrt(1 + steepness * steepness));
  const auto angle = static_cast<Angle>(align * angle_of({1, steepness}));
  return gradient * (-direction<double>(angle).y / steepness);
}

/// The same, once the body has been tilted further from that axis. No axis goes flat.
STREW_HOST_DEVICE Vec<double> lean_after(Vec<double> aligned, Vec<double> tilt) {
  constexpr double kMaxLean = 0.996;  // 85 degrees.
  const Vec<double> lean = tilted(tilt, aligned) + aligned * rise_of(tilt);
  const bool is_flat = length(lean) > kMaxLean || rise_of(aligned) * rise_of(tilt) < dot(aligned, tilt);
  return is_flat ? aligned : lean;
}

STREW_HOST_DEVICE Vec<double> lean_on(const Floor& floor, const Grounding& grounding) {
  const Vec<double> aligned = lean_on(floor.slant.gradient, grounding.align);
  return grounding.is_uneven() ? lean_after(aligned, grounding.tilt) : aligned;
}

/// The first broken rule among those that read only the floor under the pivot.
STREW_HOST_DEVICE Reason floor_reason(const FloorLimits& limits, const Floor& floor) {
  const double steepness = length(floor.slant.gradient);
  if (steepness < limits.min_steepness || steepness > limits.max_steepness) return Reason::kSlope;
  return floor.slant.z >= limits.min_altitude && floor.slant.z <= limits.max_altitude ? Reason::kNone
                                                                                      : Reason::kAltitude;
}

}  // namespace strew::rules
