#include "src/geometry/cracks.hpp"

#include "host/compile/floor_edges.hpp"
#include "host/compile/surface_faces.hpp"
#include "host/model/point2.hpp"
#include "host/model/units.hpp"
#include "src/geometry/mesh_edges.hpp"

namespace strew::scene {
namespace {

using compile::Backing;
using compile::LinePart;

/// A little over the widest crack, so that a probe this far out lands on the other side.
double crack_reach(const model::Scene& scene) {
  return 1.02 * model::kStepInMetres / model::metres_per_unit(scene.units);
}

double plan_length(const model::Rim& line) { return length(line.to.plan() - line.from.plan()); }

/// The sides of floors beyond which a crack may lie. Each runs on a little at both ends, over where cracks cross.
struct OpenSides {
  std::vector<compile::FloorSide> sides;
  std::vector<std::uint32_t> parts;

  void add(const model::Rim& line, std::uint32_t surface, std::uint32_t part, double reach) {
    if (plan_length(line) == 0) return;
    const double more = reach / plan_length(line);
    sides.push_back({compile::part_of(line, {-more, 1 + more}), surface});
    parts.push_back(part);
  }
};

OpenSides open_sides_of(const model::Scene& scene) {
  OpenSides open;
  const double reach = crack_reach(scene);
  for (std::uint32_t i = 0; i < scene.surfaces.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    if (surface.kind == model::SurfaceKind::kPlane && scene.surfaces.size() > 1) {
      for (const model::Rim& line : compile::outline_of_plane(surface)) open.add(line, i, 0, reach);
    }
    if (surface.kind != model::SurfaceKind::kMesh) continue;
    for (const model::Face& given : surface.mesh.faces) {
      if ((given.flags & (7 * model::Face::kLedge)) == 0) continue;
      const rules::Face face = compile::compile_face(surface.mesh, given, 0);
      for (std::uint32_t side = 0; side < 3 && compile::can_meet(face); ++side) {
        const auto [from, from_z] = face.corners[side];
        const auto [to, to_z] = face.corners[(side + 1) % 3];
        if (face.is(static_cast<std::uint8_t>(rules::Face::kLedge << side)))
          open.add({{from.x, from.y, from_z}, {to.x, to.y, to_z}}, i, face.part, reach);
      }
    }
  }
  return open;
}

std::vector<LinePart> shares_of(const std::vector<Backing>& backing) {
  std::vector<LinePart> shares(backing.size());
  std::ranges::transform(backing, shares.begin(), &Backing::shares);
  return shares;
}

/// Anticlockwise: a level strip on the right of a line, which starts a little on its left.
std::array<model::Point3, 4> strip_beside(const model::Rim& line, double reach) {
  const model::Point way = (line.to.plan() - line.from.plan()) * (reach / plan_length(line));
  const model::Point3 out{way.y, -way.x, 0};
  constexpr double kOverlap = 0.02;
  return {line.to - out * kOverlap, line.from - out * kOverlap, line.from + out, line.to + out};
}

void add_bridge(model::Mesh& mesh, const std::array<model::Point3, 4>& strip, std::uint32_t part) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), strip.begin(), strip.end());
  mesh.faces.push_back({{first, first + 1, first + 2}, part, model::Face::kBridge});
  mesh.faces.push_back({{first, first + 2, first + 3}, part, model::Face::kBridge});
}

}  // namespace

void mark_stepped_planes(model::Scene& scene) {
  std::vector<compile::FloorSide> sides;
  for (std::uint32_t i = 0; scene.surfaces.size() > 1 && i < scene.surfaces.size(); ++i) {
    if (!scene.surfaces[i].is_deck()) continue;
    for (const model::Rim& line : compile::outline_of_plane(scene.surfaces[i])) sides.push_back({line, i});
  }
  const double reach = crack_reach(scene);
  const auto backing =
      compile::find_backing(scene, sides, reach, [](const model::Surface& own, const model::Surface& other) {
        return other.is_deck() && other.origin.z != own.origin.z;
      });
  for (std::size_t i = 0; i < sides.size(); ++i) {
    for (const Backing& other : backing[i]) scene.surfaces[std::max(sides[i].surface, other.surface)].is_stepped = true;
  }
}

std::vector<std::vector<model::Polygon>> bridge_cracks(model::Scene& scene) {
  const double reach = crack_reach(scene);
  const double skin = model::kSkinInMetres / model::metres_per_unit(scene.units);
  const auto [sides, parts] = open_sides_of(scene);
  // A thin gap within one plane's zone was drawn as a wall.
  const auto far =
      compile::find_backing(scene, sides, reach, [](const model::Surface& own, const model::Surface& other) {
        return &own != &other || own.kind == model::SurfaceKind::kMesh;
      });
  std::vector<std::vector<model::Polygon>> strips(scene.surfaces.size());
  if (std::ranges::all_of(far, &std::vector<Backing>::empty)) return strips;
  const auto near = compile::find_backing(scene, sides, skin / 10, [](auto&, auto&) { return true; });
  std::vector<bool> has_bridges(scene.surfaces.size());
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const auto& [line, own] = sides[i];
    const double more = reach / plan_length(line);
    const bool is_between_surfaces = std::ranges::count(far[i], own, &Backing::surface) < std::ssize(far[i]);
    for (const LinePart across : compile::joined(shares_of(far[i]), more)) {
      for (const LinePart crack : compile::left_over(across, shares_of(near[i]), skin / plan_length(line))) {
        if (crack.max <= 1.1 * more || crack.min >= 1 - 1.1 * more) continue;
        const std::array strip = strip_beside(compile::part_of(line, crack), reach);
        has_bridges[own] = scene.surfaces[own].has_faces();
        if (has_bridges[own]) add_bridge(scene.surfaces[own].mesh, strip, parts[i]);
        if (is_between_surfaces)
          strips[own].push_back({{strip[0].plan(), strip[1].plan(), strip[2].plan(), strip[3].plan()}});
      }
    }
  }
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    if (has_bridges[i]) find_rims_again(scene.surfaces[i], scene);
  }
  return strips;
}

}  // namespace strew::scene
