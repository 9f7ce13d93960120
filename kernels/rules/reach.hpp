// The rule `reach`, as a look-up. A reach map is a quadtree that gives, for each floor over each square, the radius of
// the widest body that can walk from there to the target. `host/compile/reach` makes the maps.
#pragma once

#include "kernels/geometry/surface.hpp"

namespace strew::rules {

/// What a body can walk over and under.
struct Gait {
  double step = 0;
  double steepness = 0;  // The tangent of the steepest slope.
  double height = 0;
  double skin = 0;
};

/// Something that no body walks through: where a floor ends, or the outline of a solid obstacle.
struct Blocker {
  Stroke stroke;  // An edge has no radius, and has its floor on the left.
  // Of an edge, the heights of its floor at the two ends. An obstacle blocks the floors between these heights.
  double first_z = 0;
  double last_z = 0;
  bool is_edge = false;

  /// From a point to the nearest point of the axis.
  STREW_HOST_DEVICE Vec<double> offset_from(Vec<double> at) const {
    return (stroke.from - at) + (stroke.to - stroke.from) * nearest_share(stroke.from, stroke.to, at);
  }

  /// From its line. Positive on the left, where an edge has its floor.
  STREW_HOST_DEVICE double distance_inside(Vec<double> at) const {
    return cross(stroke.to - stroke.from, at - stroke.from) / length(stroke.to - stroke.from);
  }

  /// Of an edge's floor, at the point of the edge that is nearest.
  STREW_HOST_DEVICE double height_near(Vec<double> at) const {
    return first_z + (last_z - first_z) * nearest_share(stroke.from, stroke.to, at);
  }

  /// False if it belongs to another floor than the one that has this plane about the point.
  STREW_HOST_DEVICE bool concerns(const Gait& gait, Vec<double> at, const Slant& floor) const {
    if (!is_edge) return floor.z > first_z && floor.z < last_z;
    if (distance_inside(at) < -gait.skin) return false;
    const Vec<double> offset = offset_from(at);
    const double z = height_near(at);
    const bool is_gentle = length(floor.gradient) <= gait.steepness;
    // Stairs climb at up to 45 degrees, and floors that lie over one another are a body's height apart.
    return std::fabs(z - floor.z) <= gait.step + 50 * gait.skin + max(gait.steepness, 1.0) * length(offset) &&
           std::fabs(z - (is_gentle ? floor.at(offset) : floor.z)) < 0.95 * gait.height;
  }
};

/// A floor that one can stand on, over one square.
struct ReachFloor {
  static constexpr std::uint32_t kNoLine = ~0U;

  float z = 0;    // In the middle.
  float low = 0;  // `low` and `high` hold its heights, and no other such floor's.
  float high = 0;
  float clearance = 0;  // No blocker is nearer to any point of the square.
  float radius = 0;     // Of the widest body that gets from the square to the target.
  // A blocker whose line cuts the square, if no other is near. The floor is then only on one side of that line.
  std::uint32_t line = kNoLine;
  bool is_on_right = false;

  STREW_HOST_DEVICE double distance_to(double height) const {
    return max(max(static_cast<double>(low) - height, height - static_cast<double>(high)), 0.0);
  }
};

struct ReachSquare {
  std::uint32_t first = 0;  // Of its quarters, which go row by row from the south-west. Of its floors, for a leaf.
  std::uint16_t floors = 0;
  bool is_leaf = true;
  bool is_lone = false;  // There is no other ground over the square than its one floor.
};

struct ReachMap {
  Gait gait;
  Span<ReachSquare> squares;  // The root is the first.
  Span<ReachFloor> floors;
  Bvh<Blocker> blockers;
  Position origin;
  int shift = 0;  // The root is 2^shift ticks wide. It holds all the ground that the layer can use.

  STREW_HOST_DEVICE const ReachSquare& leaf_at(Position at) const {
    const std::int64_t last = (std::int64_t{1} << shift) - 1;
    const auto x = clamped<std::int64_t>(at.x - origin.x, 0, last);
    const auto y = clamped<std::int64_t>(at.y - origin.y, 0, last);
    const ReachSquare* square = &squares[0];
    for (int bit = shift - 1; !square->is_leaf; --bit)
      square = &squares[square->first + static_cast<std::uint32_t>(((x >> bit) & 1) + 2 * ((y >> bit) & 1))];
    return *square;
  }

  /// How far a point is on the floor's side of its line. Infinite if it has none.
  STREW_HOST_DEVICE double room_at(const ReachFloor& floor, Vec<double> at) const {
    if (floor.line == ReachFloor::kNoLine) return kInfinity;
    const Blocker& line = blockers.items[floor.line];
    return (floor.is_on_right ? -1 : 1) * line.distance_inside(at) - line.stroke.radius;
  }

  /// The floor of a leaf whose heights are nearest to this one. The leaf must have a floor.
  STREW_HOST_DEVICE std::uint32_t floor_nearest(const ReachSquare& leaf, double z) const {
    std::uint32_t nearest = leaf.first;
    for (std::uint32_t i = leaf.first + 1; i < leaf.first + leaf.floors; ++i) {
      if (floors[i].distance_to(z) < floors[nearest].distance_to(z)) nearest = i;
    }
    return nearest;
  }
};

/// How an object of one footprint walks, at scale 1: as a disc about the footprint's middle.
struct Walker {
  Vec<float> middle;
  float radius = 0;
  std::uint32_t map = 0;
};

struct ReachRule {
  bool applies = false;
  float min_radius = 0;  // Walkers' radii are kept within these.
  float max_radius = 0;
  float max_offset = 0;  // From a pivot to its walker's middle.
  Span<Walker> walkers;  // By footprint.
  Span<ReachMap> maps;   // One for each height that the walkers have. None until the target has been placed.
};

/// A body may stand this much nearer to a blocker than its radius, so that one which touches a wall can walk away.
constexpr double kRoomToStand = 0.97;

/// True if there is ground in a walker's way, straight over a floor at this height. A body that is lower than it walks
/// can stand in such a place, and the map may take it to be on the floor above.
STREW_HOST_DEVICE bool is_covered(const Ground& ground, const Gait& gait, Position at, double z) {
  bool covered = false;
  const auto note = [&](double over) {
    covered = covered || (over - z > gait.step + gait.skin && over - z < gait.height - gait.skin);
  };
  for (std::uint32_t i = 0; i < ground.surfaces.size; ++i) {
    if (ground.surfaces[i].kind == Kind::kMesh) {
      for_each_hit(ground.surfaces[i], to_units<double>(at), [&](const Face& /*face*/, double over) { note(over); });
    } else if (const Floor floor = floor_of_sheet(ground, i, at); floor.found) {
      note(floor.slant.z);
    }
  }
  return covered;
}

STREW_OUT_OF_LINE bool can_reach(const ReachRule& rule, const Ground& ground, const Body& body, const Floor& floor) {
  if (rule.maps.empty()) return true;
  const Walker& walker = rule.walkers[body.footprint];
  const ReachMap& map = rule.maps[walker.map];
  const float radius = clamped(walker.radius * body.scale, rule.min_radius, rule.max_radius);
  const Vec<double> offset =
      convert<double>((body.facing * walker.middle.x + left_of(body.facing) * walker.middle.y) * body.scale);
  const Position at = body.at + to_ticks(offset);
  const Slant slant{floor.slant.at(offset), floor.slant.gradient};
  const ReachSquare& leaf = map.leaf_at(at);
  if (leaf.floors == 0) return false;
  const double room = kRoomToStand * static_cast<double>(radius);
  const Vec<double> point = to_units<double>(at);
  if (map.floors[leaf.first].line != ReachFloor::kNoLine) {
    const ReachFloor& first = map.floors[leaf.first];
    const ReachFloor& side = map.room_at(first, point) > 0 ? first : map.floors[leaf.first + leaf.floors - 1];
    return side.radius >= radius && map.room_at(side, point) >= room;
  }
  const ReachFloor& own = map.floors[map.floor_nearest(leaf, slant.z)];
  if (own.radius < radius || own.distance_to(slant.z) > 0) return false;
  if (!leaf.is_lone && is_covered(ground, map.gait, body.at, floor.slant.z)) return false;
  return own.clearance >= radius || !any_item(map.blockers, at, ticks_beyond(radius), [&](const Blocker& blocker) {
           return length(blocker.offset_from(point)) < blocker.stroke.radius + room &&
                  blocker.concerns(map.gait, point, slant);
         });
}

}  // namespace strew::rules
