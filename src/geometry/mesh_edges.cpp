#include "src/geometry/mesh_edges.hpp"

#include <bit>
#include <span>

#include "host/compile/floor_edges.hpp"
#include "host/model/bounds_index.hpp"
#include "host/model/point3.hpp"
#include "host/model/units.hpp"
#include "kernels/geometry/mesh_walk.hpp"
#include "src/geometry/mesh_solids.hpp"

namespace strew::scene {
namespace {

using model::Point3;
using Vec = rules::Vec<double>;

Vec plan_of(Point3 point) { return {point.x, point.y}; }

/// 1 if the face runs anticlockwise in plan, -1 if clockwise, and 0 if it is edge on.
int turn_of(const model::Mesh& mesh, const model::Face& face) {
  const auto vertex = [&](std::size_t i) {
    return rules::Vertex{plan_of(mesh.vertices[face.corners.at(i)]), mesh.vertices[face.corners.at(i)].z};
  };
  if (rules::is_edge_on(rules::gradient_through(vertex(0), vertex(1), vertex(2)))) return 0;
  return cross(vertex(1).at - vertex(0).at, vertex(2).at - vertex(0).at) > 0 ? 1 : -1;
}

/// A side of a face that no other face goes on beyond.
struct Ledge : model::Rim {
  bool walled = false;  // A wall rises from the ledge.
  bool of_solid = false;
};

bool rises_as_wall(const model::Mesh& mesh, const Side& side) {
  const Point3 from = mesh.vertices[side.from(mesh)];
  const Point3 to = mesh.vertices[side.to];
  const Point3 normal = vector_area(from, to, mesh.vertices[side.apex(mesh)]);
  return length(plan_of(normal)) >= rules::kWallSteepness * std::abs(normal.z) && cross(normal, to - from).z > 0;
}

/// Also flags the ledges on the mesh's faces.
std::vector<Ledge> find_ledges(model::Mesh& mesh, const MeshSides& edges, const std::vector<int>& turns) {
  std::vector<Ledge> ledges;
  edges.for_each_edge([&](std::span<const Side> sides) {
    const auto hand = [&](const Side& side) { return side.way * turns[side.face]; };  // 1: to the left.
    const auto [rightmost, leftmost] = std::ranges::minmax(sides, {}, hand);
    if (hand(rightmost) < 0 && hand(leftmost) > 0) return;
    const auto walls = std::ranges::count_if(sides, [&](const Side& side) { return rises_as_wall(mesh, side); });
    for (const Side& side : sides) {
      if (hand(side) == 0) continue;
      mesh.faces[side.face].flags |= model::Face::kLedge << side.index;
      const Point3 from = mesh.vertices[side.from(mesh)];
      const Point3 to = mesh.vertices[side.to];
      ledges.push_back({hand(side) > 0 ? model::Rim{from, to} : model::Rim{to, from},
                        walls > (rises_as_wall(mesh, side) ? 1 : 0),
                        (mesh.faces[side.face].flags & model::Face::kSolid) != 0});
    }
  });
  return ledges;
}

/// The parts of ledges with no ground beyond them. A ceiling is none, but at the foot of a wall the wall's top will do.
/// Nor is the underside of a solid that a sheet ends in, since a body can pass under both.
void add_rims(model::Mesh& mesh, const std::vector<Ledge>& ledges, const std::vector<int>& turns, double level_gap,
              double step, double skin) {
  std::vector<model::Bounds> bounds(ledges.size());
  for (std::size_t i = 0; i < ledges.size(); ++i)
    bounds[i].add(model::Capsule{ledges[i].from.plan(), ledges[i].to.plan(), skin});
  const model::BoundsIndex index(bounds);

  std::vector<std::vector<model::Range<double>>> backed(ledges.size());
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    if (turns[face] == 0) continue;
    rules::Face beyond;
    model::Bounds about;
    for (std::uint32_t i = 0; i < 3; ++i) {
      const Point3 corner = mesh.vertices[mesh.faces[face].corners.at(turns[face] > 0 ? i : 2 - i)];
      beyond.corners[i] = {plan_of(corner), corner.z};
      about.add(corner.plan());
    }
    const bool is_underside = mesh.faces[face].is_underside_of_solid(turns[face] > 0);
    index.any(about, [&](std::size_t i) {
      const double drop = is_underside && !ledges[i].of_solid ? step : level_gap;
      const model::Range<double> part = compile::backed_part(
          ledges[i], beyond, {-drop - skin, (ledges[i].walled ? level_gap : step) + skin}, skin / 10);
      if (part.min < part.max) backed[i].push_back(part);
      return false;
    });
  }
  for (std::size_t i = 0; i < ledges.size(); ++i) {
    const double shortest = skin / length(plan_of(ledges[i].to) - plan_of(ledges[i].from));
    for (const compile::LinePart part : compile::left_over({0, 1}, std::move(backed[i]), shortest))
      mesh.rims.push_back(compile::part_of(ledges[i], part));
  }
}

void find_rims(model::Surface& surface, const MeshSides& edges, const model::Scene& scene) {
  model::Mesh& mesh = surface.mesh;
  const double metres_per_unit = model::metres_per_unit(scene.units);
  std::vector<int> turns(mesh.faces.size());
  std::ranges::transform(mesh.faces, turns.begin(), [&](const model::Face& face) { return turn_of(mesh, face); });
  add_rims(mesh, find_ledges(mesh, edges, turns), turns, scene.level_gap,
           surface.step(scene.level_gap, metres_per_unit), model::kSkinInMetres / metres_per_unit);
}

}  // namespace

void weld(model::Mesh& mesh) {
  std::vector<std::uint32_t> table(std::bit_ceil(2 * mesh.vertices.size()), ~0U);
  std::vector<Point3> welded;
  for (model::Face& face : mesh.faces) {
    for (std::uint32_t& corner : face.corners) {
      const Point3 vertex = mesh.vertices[corner];
      std::uint64_t hash = 0;
      for (const double value : {vertex.x, vertex.y, vertex.z})
        hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(value + 0)) * 0x9E3779B97F4A7C15, 32);
      std::size_t at = (hash * 0x9E3779B97F4A7C15 >> 32) % table.size();
      while (table[at] != ~0U && welded[table[at]] != vertex) at = (at + 1) % table.size();
      if (table[at] == ~0U) {
        table[at] = static_cast<std::uint32_t>(welded.size());
        welded.push_back(vertex);
      }
      corner = table[at];
    }
  }
  mesh.vertices = std::move(welded);
  std::erase_if(mesh.faces, [](const model::Face& face) {
    return face.corners[0] == face.corners[1] || face.corners[1] == face.corners[2] ||
           face.corners[2] == face.corners[0];
  });
}

void find_edges(model::Surface& surface, const model::Scene& scene) {
  const MeshSides edges(surface.mesh);
  if (surface.kind == model::SurfaceKind::kMesh) find_solids(surface.mesh, edges, model::metres_per_unit(scene.units));
  find_rims(surface, edges, scene);
}

void find_rims_again(model::Surface& surface, const model::Scene& scene) {
  surface.mesh.rims.clear();
  find_rims(surface, MeshSides(surface.mesh), scene);
}

}  // namespace strew::scene
