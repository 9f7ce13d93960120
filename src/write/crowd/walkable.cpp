// The ground that a crowd can walk on as WKT, in the coordinates of the tables.
#include "src/write/crowd/crowd.hpp"
#include "src/write/export/text_file.hpp"
#include "src/write/export/writers.hpp"

namespace strew::crowd {
namespace {

std::vector<Polygon> lowest_ground(const WalkMesh& mesh) {
  std::vector<Polygon> floors;
  std::vector<Polygon> walls;  // Floors may abut at a ledge, and must not merge there.
  for (std::size_t i = 0; i < mesh.nodes.size(); ++i) {
    const Node& node = mesh.nodes[i];
    if (std::ranges::any_of(mesh.overlapping(i), [&](std::size_t other) {
          const Point at = nearest_in(node.corners, centre_of(mesh.nodes[other].corners));
          return mesh.plane_of(other).at(at) < mesh.plane_of(i).at(at);
        }))
      continue;
    floors.push_back({node.corners});
    for (const std::size_t border : node.borders) {
      if (mesh.borders[border].is_wall()) walls.push_back({mesh.borders[border].strip(kWallWidth)});
    }
  }
  std::vector<Polygon> ground = scene::PolygonTools().subtract(floors, walls, kGrid, kSmoothing);
  constexpr double kSliver = 0.001;  // In square metres.
  std::erase_if(ground, [](const Polygon& part) { return std::abs(model::signed_area(part[0])) < kSliver; });
  return ground;
}

std::string wkt_of(const Polygon& polygon, const Frame& frame) {
  std::string text = "(";
  for (const Ring& ring : polygon) {
    text += text.size() == 1 ? "(" : ", (";
    for (std::size_t i = 0; i <= ring.size(); ++i) {
      const Point at = frame.in_scene(ring[i % ring.size()]);
      text += fmt::format("{}{:.13g} {:.13g}", i == 0 ? "" : ", ", at.x + 0, at.y + 0);
    }
    text += ')';
  }
  return text + ")";
}

}  // namespace
}  // namespace strew::crowd

namespace strew::exports {

void write_walkable(const Source& source, const std::filesystem::path& path) {
  const crowd::Crowd& people = crowd::crowd_of(source);
  const std::vector<model::Polygon> ground = crowd::lowest_ground(people.mesh);
  std::vector<std::string>& warnings = source.workspace->warnings;
  if (ground.empty()) warnings.emplace_back("the walkable area is empty, since no person stands on any ground");
  if (people.is_stacked) {
    warnings.emplace_back("the walkable area is a plan, so it leaves out the floors that lie over others");
  } else if (ground.size() > 1) {
    warnings.push_back(fmt::format(
        "the walkable area is in {} separate parts, and JuPedSim takes one; `reach` keeps people out of closed rooms",
        ground.size()));
  }
  TextFile file(path);
  if (ground.size() <= 1) {
    file.print("POLYGON {}\n", ground.empty() ? "EMPTY" : crowd::wkt_of(ground[0], people.frame));
  } else {
    for (std::size_t i = 0; i < ground.size(); ++i)
      file.print("{}{}", i == 0 ? "MULTIPOLYGON (" : ", ", crowd::wkt_of(ground[i], people.frame));
    file.append(")\n");
  }
  file.close();
}

}  // namespace strew::exports
