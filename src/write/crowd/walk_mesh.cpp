#include "src/write/crowd/walk_mesh.hpp"

#include "src/write/crowd/seams.hpp"

namespace strew::crowd {

WalkMesh::WalkMesh(const model::Scene& scene, std::vector<Patch> all_patches, Gait gait, double pinch,
                   const scene::PolygonTools& tools)
    : patches(std::move(all_patches)) {
  for (std::size_t patch = 0; patch < patches.size(); ++patch) {
    for (const Polygon& polygon : patches[patch].plan) {
      for (Ring& corners : joined(tools.triangles_of(with_pinch_points(polygon, pinch), kGrid), pinch))
        nodes.push_back({std::move(corners), patch, {}});
    }
  }
  constexpr int kMaxRounds = 12;  // Each halves the portals along a side.
  for (int round = 0; round == 0 || (round < kMaxRounds && part_portals_in_line()); ++round) {
    borders = borders_of(scene, patches, nodes, gait);
    for (Node& node : nodes) node.borders.clear();
    for (std::size_t i = 0; i < borders.size(); ++i) nodes[borders[i].node].borders.push_back(i);
  }
  for (Node& node : nodes) {
    Ring points = node.corners;
    for (const std::size_t i : node.borders) {
      if (borders[i].is_wall()) continue;
      const Border& twin = borders[borders[i].twin];
      if (twin.from == borders[i].to && twin.to == borders[i].from) continue;
      std::ranges::copy(Segment{twin.to, twin.from}.strip(kGrid), std::back_inserter(points));
    }
    if (Ring hull = tools.convex_hull(points); !hull.empty()) node.corners = std::move(hull);
  }
  index_nodes();
}

bool WalkMesh::part_portals_in_line() {
  const std::size_t count = nodes.size();
  for (std::size_t node = 0; node < count; ++node) {
    std::vector<Segment> portals;
    for (const std::size_t i : nodes[node].borders) {
      if (!borders[i].is_wall()) portals.push_back(borders[i]);
    }
    std::vector<Point> between;
    for (std::size_t i = 0; i < portals.size() && portals.size() > 1; ++i) {
      const Segment& next = portals[(i + 1) % portals.size()];
      if (dot(portals[i].way(), next.way()) > 0.9999 && std::abs(portals[i].beyond(next.from)) < kSeam)
        between.push_back(Segment{portals[i].to, next.from}.at(0.5));
    }
    if (between.empty()) continue;
    if (Ring part = cut_off(nodes[node].corners, between[between.size() / 2], kSeam); !part.empty())
      nodes.push_back({std::move(part), nodes[node].patch, {}});
  }
  return nodes.size() > count;
}

void WalkMesh::index_nodes() {
  std::vector<model::Bounds> bounds;
  bounds.reserve(nodes.size());
  for (const Node& node : nodes) bounds.push_back(bounds_of(node.corners));
  index_ = model::BoundsIndex(bounds);
}

std::vector<bool> WalkMesh::joined_to(std::vector<std::size_t> starts) const {
  std::vector<bool> is_kept(nodes.size());
  while (!starts.empty()) {
    const std::size_t node = starts.back();
    starts.pop_back();
    if (node == kNone || is_kept[node]) continue;
    is_kept[node] = true;
    for (const std::size_t i : nodes[node].borders) {
      if (!borders[i].is_wall()) starts.push_back(borders[borders[i].twin].node);
    }
  }
  return is_kept;
}

std::vector<std::size_t> WalkMesh::keep_joined_to(std::vector<std::size_t> starts) {
  const std::vector<bool> is_kept = joined_to(std::move(starts));
  std::vector<std::size_t> new_nodes(nodes.size(), kNone);
  std::vector<std::size_t> new_borders(borders.size(), kNone);
  std::vector<Node> kept_nodes;
  std::vector<Border> kept_borders;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!is_kept[node]) continue;
    new_nodes[node] = kept_nodes.size();
    for (std::size_t& i : kept_nodes.emplace_back(std::move(nodes[node])).borders) {
      new_borders[i] = kept_borders.size();
      kept_borders.emplace_back(borders[i]).node = new_nodes[node];
      i = new_borders[i];
    }
  }
  for (Border& border : kept_borders) {
    if (!border.is_wall()) border.twin = new_borders[border.twin];
  }
  nodes = std::move(kept_nodes);
  borders = std::move(kept_borders);
  index_nodes();
  return new_nodes;
}

Footing WalkMesh::footing_near(Point3 point, double reach, double rise) const {
  Footing best{kNone, point.plan()};
  double least = model::kUnlimited;
  index_.any(model::bounds_about(point.plan(), reach), [&](std::size_t node) {
    const Point at = nearest_in(nodes[node].corners, point.plan());
    const double across = length(at - point.plan());
    const double up = std::abs(plane_of(node).at(at) - point.z);
    // Twice the way in plan, so that no slope of 45° or less draws a point off the node that it is over.
    if (across > reach || up > rise || 2 * across + up >= least) return false;
    least = 2 * across + up;
    best = {node, at};
    return false;
  });
  return best.node == kNone ? best : footing_in(best.node, best.at);
}

Footing WalkMesh::footing_in(std::size_t node, Point point) const {
  const Ring& corners = nodes[node].corners;
  const model::Bounds bounds = bounds_of(corners);
  const double furthest = std::max({-bounds.low.x, -bounds.low.y, bounds.high.x, bounds.high.y, 1.0});
  const double margin = 2 * furthest * static_cast<double>(std::numeric_limits<float>::epsilon());
  return {node, moved_into(corners, nearest_in(corners, point), margin)};
}

std::vector<std::size_t> WalkMesh::nodes_near(const model::Bounds& bounds) const {
  std::vector<std::size_t> found;
  index_.any(bounds, [&](std::size_t node) {
    found.push_back(node);
    return false;
  });
  return found;
}

std::vector<std::size_t> WalkMesh::other_floors_at(Footing footing) const {
  std::vector<std::size_t> found;
  index_.any({footing.at, footing.at}, [&](std::size_t node) {
    if (nearest_in(nodes[node].corners, footing.at) == footing.at &&
        std::abs(plane_of(node).at(footing.at) - plane_of(footing.node).at(footing.at)) > model::kStepInMetres)
      found.push_back(node);
    return false;
  });
  return found;
}

std::vector<std::size_t> WalkMesh::overlapping(std::size_t node) const {
  std::vector<std::size_t> found;
  index_.any(bounds_of(nodes[node].corners), [&](std::size_t other) {
    if (nodes[other].patch != nodes[node].patch && overlap(nodes[node].corners, nodes[other].corners, 3 * kSeam))
      found.push_back(other);
    return false;
  });
  return found;
}

std::size_t WalkMesh::wall_after(std::size_t wall) const {
  const auto following = [&](std::size_t border) {
    const std::vector<std::size_t>& own = nodes[borders[border].node].borders;
    return border == own.back() ? own.front() : border + 1;
  };
  std::size_t next = following(wall);
  while (!borders[next].is_wall()) next = following(borders[next].twin);
  return next;
}

}  // namespace strew::crowd
