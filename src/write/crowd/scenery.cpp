#include "src/write/crowd/scenery.hpp"

#include <fmt/format.h>

#include "src/files/words.hpp"
#include "src/write/export/floor_index.hpp"

namespace strew::crowd {
namespace {

constexpr std::uint64_t kMaxFaces = 500'000;

/// A heightmap is cut into squares at least this large, and at most so many across.
constexpr double kMinTerrainSquare = 2;
constexpr double kMaxTerrainSquares = 48;

template <typename HeightAt>
void add_floors(const std::vector<Polygon>& plan, std::size_t surface, HeightAt height_at,
                const scene::PolygonTools& tools, Scenery& scenery) {
  for (const Polygon& polygon : plan) {
    for (const Ring& triangle : tools.triangles_of(polygon, kGrid)) {
      const auto corner = [&](std::size_t i) { return Point3{triangle[i].x, triangle[i].y, height_at(triangle[i])}; };
      scenery.facets.push_back({{corner(0), corner(1), corner(2)}, true, surface});
    }
  }
}

std::vector<Polygon> squares_over(const std::vector<Polygon>& plan) {
  model::Bounds bounds;
  for (const Polygon& polygon : plan) bounds.add(polygon[0]);
  std::vector<Polygon> squares;
  if (bounds.empty()) return squares;
  const double side = std::max(kMinTerrainSquare, std::ceil(bounds.longest_side() / kMaxTerrainSquares));
  const Point low{std::floor(bounds.low.x), std::floor(bounds.low.y)};
  const auto corner = [&](int column, int row) { return low + Point{column * side, row * side}; };
  for (int row = 0; corner(0, row).y < bounds.high.y; ++row) {
    for (int column = 0; corner(column, 0).x < bounds.high.x; ++column)
      squares.push_back({model::Bounds{corner(column, row), corner(column + 1, row + 1)}.ring()});
  }
  return squares;
}

void add_terrain(const model::Surface& surface, std::size_t index, const Frame& frame,
                 const std::vector<Polygon>& open_ground, const scene::PolygonTools& tools, Scenery& scenery) {
  const std::vector<Polygon> plan = tools.intersect(frame.local(surface.extent.outline), open_ground);
  if (plan.empty()) return;
  const auto height_at = [&](Point at) {
    // A corner on the raster's edge may have been rounded out of it.
    for (const Point off : {Point{}, Point{1, 1}, Point{-1, 1}, Point{1, -1}, Point{-1, -1}}) {
      if (const auto z = exports::terrain_height(surface, frame.in_scene(at + off * kWallWidth)))
        return frame.height(*z);
    }
    return std::numeric_limits<double>::quiet_NaN();
  };
  add_floors(tools.intersect(squares_over(plan), plan), index, height_at, tools, scenery);
  std::erase_if(scenery.facets, [](const Facet& facet) {
    return std::isnan(facet.corners[0].z + facet.corners[1].z + facet.corners[2].z);
  });
}

model::Triangle local_corners(const model::Mesh& mesh, const model::Face& face, const Frame& frame) {
  model::Triangle corners = corners_of(mesh, face);
  for (Point3& corner : corners) corner = frame.local(corner);
  return corners;
}

void add_mesh(const model::Surface& surface, std::size_t index, const Frame& frame, Gait gait, Scenery& scenery) {
  const bool is_nav_mesh = surface.kind == model::SurfaceKind::kNavMesh;
  for (const model::Face& face : surface.mesh.faces) {
    model::Triangle corners = local_corners(surface.mesh, face, frame);
    const Point3 normal = model::normal_of(corners);
    const auto [low, high] = std::ranges::minmax(corners, {}, &Point3::z);
    const bool is_gentle = length(normal.plan()) <= std::abs(normal.z) * (1 + 1e-6);
    const bool is_bevel = !model::is_wall(corners) && high.z - low.z <= gait.step;
    const bool is_floor = normal.z != 0 && !surface.is_nogo(surface.parts[face.part]) &&
                          (is_nav_mesh || ((is_gentle || is_bevel) && !face.is_underside_of_solid(normal.z > 0)));
    if (normal.z < 0) std::swap(corners[1], corners[2]);
    scenery.facets.push_back({corners, is_floor, index, is_nav_mesh ? face.part : 0});
  }
  if (!is_nav_mesh) return;
  for (const model::Rim& rim : surface.mesh.rims)
    scenery.nav_walls.push_back({frame.local(rim.from), frame.local(rim.to)});
}

void add_obstacle(const model::Obstacle& obstacle, const Frame& frame, Scenery& scenery) {
  for (const model::Face& face : obstacle.shape.faces)
    scenery.facets.push_back({local_corners(obstacle.shape, face, frame)});
  if (!obstacle.shape.faces.empty()) return;
  for (Polygon& plan : frame.local(obstacle.region))
    scenery.prisms.push_back({std::move(plan), {frame.height(obstacle.z.min), frame.height(obstacle.z.max)}});
}

}  // namespace

Scenery scenery_of(const model::Scene& scene, const Frame& frame, const std::vector<Polygon>& open_ground, Gait gait,
                   const scene::PolygonTools& tools) {
  std::uint64_t faces = 0;
  for (const model::Surface& surface : scene.surfaces) faces += surface.mesh.faces.size();
  for (const model::Obstacle& obstacle : scene.obstacles) faces += obstacle.shape.faces.size();
  if (faces > kMaxFaces) {
    throw InputError({}, fmt::format("a crowd's export takes meshes of at most {} faces in all, and these have {}",
                                     files::with_commas(kMaxFaces), files::with_commas(faces)));
  }
  Scenery scenery;
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i) {
    const model::Surface& surface = scene.surfaces[i];
    const auto on_plane = [&](Point at) { return frame.height(surface.plane_height(frame.in_scene(at))); };
    if (surface.has_faces()) {
      add_mesh(surface, i, frame, gait, scenery);
    } else if (surface.kind == model::SurfaceKind::kHeightmap) {
      add_terrain(surface, i, frame, open_ground, tools, scenery);
    } else {
      add_floors(surface.bounded ? frame.local(surface.extent.outline) : open_ground, i, on_plane, tools, scenery);
    }
  }
  for (const model::Obstacle& obstacle : scene.obstacles) {
    if (obstacle.solid) add_obstacle(obstacle, frame, scenery);
  }
  return scenery;
}

}  // namespace strew::crowd
