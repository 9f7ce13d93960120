// The walking ground in Menge's terms: named groups of nodes, portals that a body must fit, and closed chains of walls.
#pragma once

#include "src/write/crowd/crowd.hpp"

namespace strew::menge {

using crowd::kNone;
using crowd::Point;
using crowd::Segment;

struct Portal : Segment {
  std::array<std::size_t, 2> nodes{};

  /// Menge's planner fails for a body that is any wider.
  double room() const { return size() - 0.002; }
  std::size_t beyond(std::size_t node) const { return nodes[0] == node ? nodes[1] : nodes[0]; }
};

/// It ends where the next of its chain starts, and has the ground on its right.
struct Wall {
  Point from;
  std::size_t node = 0;
  std::size_t next = 0;
};

/// No node of a group lies over another, since Menge starts an agent on the first that holds it.
struct Group {
  std::string name;
  std::vector<std::size_t> nodes;
};

struct Network {
  Network(const model::Scene& scene, const crowd::Crowd& crowd);

  std::vector<Portal> portals;
  std::vector<Wall> walls;  // Chain by chain.
  std::vector<Group> groups;

  // By node.
  std::vector<std::vector<std::size_t>> portals_of;  // The widest first, since Menge takes the first to a neighbour.
  std::vector<std::vector<std::size_t>> walls_near;  // All that an agent in the node may meet.
  std::vector<std::size_t> group_of;
};

/// The point as Menge will hold it.
inline Point in_floats(Point point) {
  return {static_cast<double>(static_cast<float>(point.x)) + 0, static_cast<double>(static_cast<float>(point.y)) + 0};
}

}  // namespace strew::menge
