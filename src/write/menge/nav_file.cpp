// Menge's nav mesh: vertices, portals, walls, and then the nodes by group.
#include <fmt/ranges.h>

#include "src/write/export/writers.hpp"
#include "src/write/menge/simulation.hpp"

namespace strew::menge {
namespace {

class NavText {
 public:
  explicit NavText(const Simulation& simulation)
      : simulation_(&simulation),
        network_(&simulation.network),
        mesh_(&simulation.crowd->mesh),
        numbers_(mesh_->nodes.size()),
        portals_of_(network_->portals_of) {
    std::size_t count = 0;
    for (const Group& group : network_->groups) {
      for (const std::size_t node : group.nodes) numbers_[node] = count++;
    }
    for (const Portal& portal : network_->portals)
      add_portal(portal, numbers_[portal.nodes[0]], numbers_[portal.nodes[1]]);
    for (const Wall& wall : network_->walls) {
      const std::size_t from = vertex(wall.from);
      walls_ +=
          fmt::format("\t{} {} {} {}\n", from, vertex(network_->walls[wall.next].from), numbers_[wall.node], wall.next);
    }
    for (const auto& [goal, radius] : simulation.used_goals) {
      if (simulation.is_covered(goal)) add_goal_tile(simulation.crowd->goals[goal].footing, count++);
    }
    for (const Group& group : network_->groups) {
      nodes_ += fmt::format("{}\n{}\n", group.name, group.nodes.size());
      for (const std::size_t node : group.nodes)
        nodes_ +=
            text_of(mesh_->nodes[node].corners, mesh_->plane_of(node), portals_of_[node], network_->walls_near[node]);
    }
    if (!tiles_.empty()) nodes_ += fmt::format("goal_tiles\n{}\n{}", count - numbers_.size(), tiles_);
  }

  void write(exports::TextFile& file) const {
    file.print("{}\n{}{}\n{}{}\n{}{}", vertices_.size(), vertex_lines_, portal_count_, portals_, network_->walls.size(),
               walls_, nodes_);
  }

 private:
  std::size_t vertex(Point point) {
    const auto [entry, is_new] = vertices_.try_emplace(in_floats(point), vertices_.size());
    if (is_new)
      vertex_lines_ += fmt::format("\t{} {}\n", static_cast<float>(entry->first.x), static_cast<float>(entry->first.y));
    return entry->second;
  }

  std::size_t add_portal(const Segment& side, std::size_t left, std::size_t right) {
    const std::size_t from = vertex(side.from);
    portals_ += fmt::format("\t{} {} {} {}\n", from, vertex(side.to), left, right);
    return portal_count_++;
  }

  std::string text_of(const crowd::Ring& ring, const crowd::Plane& plane, const std::vector<std::size_t>& portals,
                      const std::vector<std::size_t>& walls) {
    std::vector<std::size_t> corners;
    corners.reserve(ring.size());
    for (const Point corner : ring) corners.push_back(vertex(corner));
    const Point centre = crowd::centre_of(ring);
    return fmt::format("\t{:.9g} {:.9g}\n\t{} {}\n\t{:.9f} {:.9f} {:.6f}\n\t{} {}\n\t{} {}\n\n", centre.x, centre.y,
                       corners.size(), fmt::join(corners, " "), plane.gradient.x + 0, plane.gradient.y + 0, plane.z + 0,
                       portals.size(), fmt::join(portals, " "), walls.size(), fmt::join(walls, " "));
  }

  /// Menge takes a goal to be on the highest node there. So a covered goal gets a tiny node above all others, whose
  /// only portal is to the goal's true node. Agents arrive before they enter it.
  void add_goal_tile(crowd::Footing goal, std::size_t number) {
    constexpr double kHalfSide = 0.002;
    double top = 0;
    for (const std::size_t other : mesh_->other_floors_at(goal))
      top = std::max(top, mesh_->plane_of(other).at(goal.at));
    const Point centre = crowd::centre_of(mesh_->nodes[goal.node].corners);
    const Point way = length(goal.at - centre) > crowd::kGrid ? Segment{centre, goal.at}.way() : Point{1, 0};
    const Point across = Point{-way.y, way.x} * (simulation_->crowd->widest + 0.1);
    const std::size_t portal = add_portal({goal.at - across, goal.at + across}, numbers_[goal.node], number);
    portals_of_[goal.node].push_back(portal);
    tiles_ += text_of(model::bounds_about(goal.at, kHalfSide).ring(), {{}, top + 1}, {portal},
                      network_->walls_near[goal.node]);
  }

  const Simulation* simulation_;
  const Network* network_;
  const crowd::WalkMesh* mesh_;
  std::vector<std::size_t> numbers_;  // By node, its place in the file.
  std::vector<std::vector<std::size_t>> portals_of_;
  std::map<Point, std::size_t> vertices_;
  std::size_t portal_count_ = 0;
  std::string vertex_lines_;
  std::string portals_;
  std::string walls_;
  std::string nodes_;
  std::string tiles_;
};

}  // namespace
}  // namespace strew::menge

namespace strew::exports {

void write_menge_nav_mesh(const Source& source, const std::filesystem::path& path) {
  TextFile file(path);
  menge::NavText(menge::simulation_of(source)).write(file);
  file.close();
}

}  // namespace strew::exports
