// Nearest-neighbour search among an earlier layer's objects or a region's strokes, by branch and bound in their BVH.
#pragma once

#include "kernels/geometry/body.hpp"
#include "kernels/geometry/region.hpp"

namespace strew::rules {

/// A lower bound on the squared distance from the point to the box, in square units.
STREW_HOST_DEVICE double squared_distance_to(const Box& box, Position at) {
  const Vec<double> outside = to_units<double>({max<std::int64_t>(max(box.low.x - at.x, at.x - box.high.x), 0),
                                                max<std::int64_t>(max(box.low.y - at.y, at.y - box.high.y), 0)});
  return dot(outside, outside) * (1 - 1e-12);
}

/// The offset to the nearest pivot on the same level. Ties go to the lowest serial number. Zero if there is none.
STREW_OUT_OF_LINE Vec<double> way_to_nearest(const Bvh<Body>& bodies, Position at, const HeightInterval& interval,
                                             double level_gap) {
  Vec<double> way;
  double nearest = kInfinity;
  std::uint32_t serial = kNoBody;
  // A tree forks at most once for each of its codes' 64 bits, and then halves up to 2^32 items with one code.
  Array<std::uint32_t, 64 + 32> pending;
  pending[0] = 0;
  for (std::uint32_t count = bodies.nodes.empty() ? 0 : 1; count > 0;) {
    const std::uint32_t index = pending[--count];
    const BvhNode& node = bodies.nodes[index];
    if (squared_distance_to(node.box, at) > nearest * nearest) continue;
    if (node.count == 0) {
      // The nearer child goes on top, so that it has tightened the bound before the other is looked at.
      const std::uint32_t second = bodies.nodes[index + 1].skip;
      assert(bodies.nodes[second].skip == node.skip);  // The BVH is binary.
      const bool first_is_nearer =
          squared_distance_to(bodies.nodes[index + 1].box, at) < squared_distance_to(bodies.nodes[second].box, at);
      pending[count++] = first_is_nearer ? second : index + 1;
      pending[count++] = first_is_nearer ? index + 1 : second;
    }
    for (std::uint32_t i = 0; i < node.count; ++i) {
      const Body& other = bodies.items[node.first + i];
      const Vec<double> offset = to_units<double>(other.at - at);
      const double distance = length(offset);
      if (distance > nearest || (distance == nearest && other.serial > serial) ||
          !same_level(interval, other.interval(), level_gap)) {
        continue;
      }
      way = offset;
      nearest = distance;
      serial = other.serial;
    }
  }
  return way;
}

/// The least `measure(distance beyond a stroke's rim)`, or `reach` if none is less. `measure` gives no less than its
/// argument.
template <typename Measure>
STREW_HOST_DEVICE double distance_to_strokes(const Bvh<Stroke>& strokes, Position at, double reach, Measure measure) {
  const Vec<double> point = to_units<double>(at);
  std::int64_t search = ticks_beyond(static_cast<float>(reach));
  any_item(strokes, at, search, [&](const Stroke& stroke) {
    const double squared = squared_distance_to_axis(stroke, point);
    if (squared >= (reach + stroke.radius) * (reach + stroke.radius)) return false;
    reach = min(reach, measure(std::sqrt(squared) - stroke.radius));
    search = ticks_beyond(static_cast<float>(reach));
    return reach == 0;
  });
  return reach;
}

/// The offset to the nearest point on the axis of the stroke whose rim is nearest. Zero if there is no stroke.
STREW_OUT_OF_LINE Vec<double> way_to_nearest(const Bvh<Stroke>& strokes, Position at) {
  const Vec<double> point = to_units<double>(at);
  Vec<double> way;
  double nearest = kInfinity;
  // A search from near at hand leaves most of the BVH alone, so it widens only until it has found something.
  double reach = 1;
  while (!strokes.items.empty() && nearest > reach) {
    reach *= 8;
    std::int64_t search = ticks_beyond(static_cast<float>(min(reach, nearest)));
    any_item(strokes, at, search, [&](const Stroke& stroke) {
      const Vec<double> offset =
          (stroke.from - point) + (stroke.to - stroke.from) * nearest_share(stroke.from, stroke.to, point);
      if (const double distance = length(offset) - stroke.radius; distance < nearest) {
        nearest = distance;
        way = offset;
        search = min(search, ticks_beyond(static_cast<float>(max(distance, 0.0))));
      }
      return false;
    });
  }
  return way;
}

/// The distance from a point to a footprint, both in the footprint's own coordinates; 0 inside.
STREW_HOST_DEVICE double distance_to_footprint(const Footprints& footprints, const Footprint& footprint,
                                               Vec<double> point) {
  const auto outer = static_cast<double>(footprint.outer);
  if (footprint.form == Form::kRound || (footprint.form == Form::kHalfDisc && point.y >= 0))
    return max(length(point) - outer, 0.0);
  if (footprint.form == Form::kHalfDisc) return length(Vec<double>{max(std::fabs(point.x) - outer, 0.0), point.y});
  const Span<Vec<float>> corners = corners_of(footprints, footprint);
  double squared = kInfinity;
  bool inside = true;
  Stroke side{.from = {}, .to = convert<double>(corners[corners.size - 1])};
  for (const Vec<float> corner : corners) {
    side = {side.to, convert<double>(corner)};
    squared = min(squared, squared_distance_to_axis(side, point));
    inside = inside && cross(side.to - side.from, point - side.from) > 0;
  }
  return inside ? 0 : std::sqrt(squared);
}

/// The distance to the nearest of the bodies' upright footprints on any level, or `reach` if none is nearer. A free
/// body counts as its pivot.
STREW_HOST_DEVICE double distance_to_bodies(const Footprints& footprints, const Bvh<Body>& bodies, Position at,
                                            double reach) {
  std::int64_t search = ticks_beyond(static_cast<float>(reach));
  any_item(bodies, at, search, [&](const Body& body) {
    const Vec<double> offset = to_units<double>(at - body.at);
    const Vec<double> facing = convert<double>(body.facing);
    const auto scale = static_cast<double>(body.scale);
    const Vec<double> own = Vec<double>{dot(facing, offset), cross(facing, offset)} * (1 / scale);
    const Footprint& footprint = footprints.list[body.footprint];
    reach = min(reach, footprint.is_free ? length(offset) : scale * distance_to_footprint(footprints, footprint, own));
    search = ticks_beyond(static_cast<float>(reach));
    return reach == 0;
  });
  return reach;
}

}  // namespace strew::rules
