#include "src/write/menge/network.hpp"

#include <fmt/format.h>

#include <set>

#include "src/files/words.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::menge {
namespace {

void add_portals(const crowd::WalkMesh& mesh, Network& network) {
  for (std::size_t i = 0; i < mesh.borders.size(); ++i) {
    const crowd::Border& border = mesh.borders[i];
    const Segment side{in_floats(border.from), in_floats(border.to)};
    if (border.is_wall() || border.twin < i || side.size() < crowd::kGrid) continue;
    const Portal portal{side, {border.node, mesh.borders[border.twin].node}};
    for (const std::size_t node : portal.nodes) network.portals_of[node].push_back(network.portals.size());
    network.portals.push_back(portal);
  }
}

void add_walls(const crowd::WalkMesh& mesh, std::vector<Wall>& walls) {
  std::vector<bool> is_done(mesh.borders.size());
  for (std::size_t first = 0; first < mesh.borders.size(); ++first) {
    std::vector<Wall> chain;
    const auto is_apart = [](Point a, Point b) { return length(a - b) >= crowd::kGrid; };
    for (std::size_t i = first; mesh.borders[i].is_wall() && !is_done[i]; i = mesh.wall_after(i)) {
      is_done[i] = true;
      const Point from = in_floats(mesh.borders[i].to);
      if (chain.empty() || is_apart(from, chain.back().from)) chain.push_back({from, mesh.borders[i].node});
    }
    while (chain.size() > 1 && !is_apart(chain[0].from, chain.back().from)) chain.pop_back();
    if (chain.size() < 2) continue;
    std::ranges::reverse(chain);
    for (std::size_t i = 0; i < chain.size(); ++i) chain[i].next = walls.size() + (i + 1) % chain.size();
    walls.insert(walls.end(), chain.begin(), chain.end());
  }
}

/// The distance between a convex ring and a segment that does not pass through it.
double gap_between(const crowd::Ring& ring, const Segment& side) {
  double gap = std::min(length(crowd::nearest_in(ring, side.from) - side.from),
                        length(crowd::nearest_in(ring, side.to) - side.to));
  for (const Point corner : ring) gap = std::min(gap, length(side.nearest_to(corner) - corner));
  return gap;
}

Segment side_of(const Network& network, std::size_t wall) {
  return {network.walls[wall].from, network.walls[network.walls[wall].next].from};
}

/// It looks through portals, and only near each that it has passed, so that a long ramp leads it to no other level.
void find_near_walls(const crowd::WalkMesh& mesh, double reach, Network& network) {
  std::vector<std::vector<std::size_t>> own(mesh.nodes.size());
  for (std::size_t wall = 0; wall < network.walls.size(); ++wall) own[network.walls[wall].node].push_back(wall);
  std::vector<std::size_t> passed_from(network.portals.size(), kNone);
  for (std::size_t node = 0; node < mesh.nodes.size(); ++node) {
    const crowd::Ring& corners = mesh.nodes[node].corners;
    std::set<std::size_t> found;
    std::vector<std::pair<std::size_t, model::Bounds>> views{{node, crowd::bounds_of(corners).grown(reach)}};
    for (std::size_t next = 0; next < views.size(); ++next) {
      const std::size_t other = views[next].first;
      const model::Bounds window = views[next].second;
      const auto is_near = [&](const Segment& side) {
        return !window.cut_to(side.bounds()).empty() && gap_between(corners, side) <= reach;
      };
      for (const std::size_t wall : own[other]) {
        if (is_near(side_of(network, wall))) found.insert(wall);
      }
      for (const std::size_t i : network.portals_of[other]) {
        const Portal& portal = network.portals[i];
        if (passed_from[i] == node || !is_near(portal)) continue;
        passed_from[i] = node;
        views.emplace_back(portal.beyond(other), window.cut_to(portal.bounds(reach)));
      }
    }
    network.walls_near[node].assign(found.begin(), found.end());
  }
}

/// Menge takes both ends of a portal for walls. So an end in open ground is moved out, where the portal is narrow.
void widen_portals(double widest, Network& network) {
  for (Portal& portal : network.portals) {
    if (portal.room() >= widest) continue;
    const auto clearance = [&](Point end) {
      double least = widest / 2 + 0.01;
      for (const std::size_t wall : network.walls_near[portal.nodes[0]])
        least = std::min(least, length(side_of(network, wall).nearest_to(end) - end));
      return least;
    };
    const Point way = portal.way();
    portal.from = in_floats(portal.from - way * clearance(portal.from));
    portal.to = in_floats(portal.to + way * clearance(portal.to));
  }
  for (std::vector<std::size_t>& own : network.portals_of)
    std::ranges::stable_sort(own, std::greater(), [&](std::size_t i) { return network.portals[i].size(); });
}

void add_groups(const model::Scene& scene, const crowd::WalkMesh& mesh, Network& network) {
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, std::size_t> known;  // By surface, part and sheet.
  std::vector<std::string> names;
  for (std::size_t node = 0; node < mesh.nodes.size(); ++node) {
    std::set<std::size_t> taken;
    for (const std::size_t other : mesh.overlapping(node)) taken.insert(network.group_of[other]);
    const crowd::Patch& patch = mesh.patches[mesh.nodes[node].patch];
    const model::Surface& surface = scene.surfaces[patch.surface];
    for (std::size_t sheet = 0; network.group_of[node] == kNone; ++sheet) {
      const auto [entry, is_new] = known.try_emplace({patch.surface, patch.part, sheet}, names.size());
      if (is_new) {
        const bool is_nav_mesh = surface.kind == model::SurfaceKind::kNavMesh;
        names.push_back((is_nav_mesh ? surface.parts[patch.part].group : surface.name) +
                        (sheet == 0 ? "" : fmt::format("_{}", sheet + 1)));
        network.groups.emplace_back();
      }
      if (!taken.contains(entry->second)) network.group_of[node] = entry->second;
    }
    network.groups[network.group_of[node]].nodes.push_back(node);
  }
  names = exports::identifiers(names, {"goal_tiles"});
  for (std::size_t i = 0; i < names.size(); ++i) network.groups[i].name = names[i];
}

}  // namespace

Network::Network(const model::Scene& scene, const crowd::Crowd& crowd)
    : portals_of(crowd.mesh.nodes.size()), walls_near(portals_of.size()), group_of(portals_of.size(), kNone) {
  constexpr double kLookAhead = 1;
  constexpr double kMaxWidth = 8;  // For a giant, each node would list every wall.
  const double widest = std::min(crowd.widest, kMaxWidth);
  add_portals(crowd.mesh, *this);
  add_walls(crowd.mesh, walls);
  find_near_walls(crowd.mesh, widest / 2 + kLookAhead, *this);
  widen_portals(widest, *this);
  add_groups(scene, crowd.mesh, *this);
}

}  // namespace strew::menge
