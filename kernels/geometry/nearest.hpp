// Nearest-neighbour search among an earlier layer's objects, by branch and bound in their BVH.
#pragma once

#include "kernels/geometry/body.hpp"
#include "kernels/geometry/bvh.hpp"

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

}  // namespace strew::rules
