#include "src/write/export/looks/ground.hpp"

#include <fmt/format.h>

#include "host/compile/trapezoids.hpp"
#include "host/model/bounds_index.hpp"
#include "host/model/round_parts.hpp"
#include "host/model/units.hpp"
#include "src/files/words.hpp"
#include "src/stored/stored_rasters.hpp"
#include "src/write/export/looks/clipping.hpp"
#include "src/write/export/looks/height_mesh.hpp"
#include "src/write/export/looks/shapes.hpp"
#include "src/write/export/quoting.hpp"

namespace strew::exports {
namespace {

// In sRGB.
constexpr Floats3 kTerrainColour{0.45F, 0.49F, 0.29F};
constexpr Floats3 kPlainGroundColour{0.66F, 0.66F, 0.63F};

/// A plane's `zone`, or the rectangle for one that is endless.
Shape plane_shape(const model::Surface& surface, const model::Bounds& bounds, double metres_per_unit) {
  std::vector<model::Point3> vertices;
  std::vector<Triangle> triangles;
  const auto add_convex = [&](model::Ring ring) {
    ring.erase(std::ranges::unique(ring).begin(), ring.end());
    const auto first = static_cast<std::uint32_t>(vertices.size());
    for (const model::Point at : ring) vertices.push_back({at.x, at.y, surface.plane_height(at)});
    for (std::uint32_t i = first + 2; i < vertices.size(); ++i) triangles.push_back({first, i - 1, i});
  };
  if (!surface.bounded) add_convex(bounds.ring());
  for (const rules::Trapezoid& part : compile::cut_into_trapezoids(surface.extent.outline.polygons)) {
    add_convex({{part.bottom_left, part.bottom},
                {part.bottom_right, part.bottom},
                {part.top_right, part.top},
                {part.top_left, part.top}});
  }
  for (const model::Capsule& circle : surface.extent.outline.capsules)
    add_convex(model::inscribed(circle, model::sides_for(circle, metres_per_unit)));
  return plain_shape(surface.name, vertices, std::move(triangles), kPlainGroundColour);
}

/// A wall on the far edge of the whole ground belongs to the last part that has any of that ground.
model::Bounds with_outer_walls(model::Bounds part, const model::Bounds& whole,
                               const std::optional<model::Bounds>& window) {
  for (const auto axis : {&model::Point::x, &model::Point::y}) {
    const bool is_beyond = part.low.*axis == whole.high.*axis && whole.low.*axis < whole.high.*axis;
    const bool ends_at_window = window && window->high.*axis == whole.high.*axis;
    if (part.high.*axis == whole.high.*axis && !is_beyond && !ends_at_window) part.high.*axis += 1;
  }
  return part;
}

model::BoundsIndex index_of_triangles(const Submesh& submesh) {
  std::vector<model::Bounds> plans(submesh.triangles.size());
  for (std::size_t i = 0; i < plans.size(); ++i) {
    for (const std::uint32_t corner : submesh.triangles[i]) plans[i].add(submesh.vertices[corner].position.plan());
  }
  return model::BoundsIndex(plans);
}

}  // namespace

/// What the tiles of an export share, so that each costs only its own part.
class GroundMeshes {
 public:
  explicit GroundMeshes(const Source& source)
      : bounds_(ground_bounds(source)),
        identifiers_(identifiers(files::names_of(source.scene->surfaces))),
        wholes_(bounds_.size()) {}

  GroundShape cut(const Source& source, std::size_t index) {
    const model::Surface& surface = source.scene->surfaces[index];
    GroundShape ground{surface.name, identifiers_[index], {}};
    const model::Bounds bounds = source.tile ? bounds_[index].cut_to(*source.tile) : bounds_[index];
    if (bounds.empty()) return ground;
    ground.shape = surface.kind == model::SurfaceKind::kHeightmap
                       ? cut_heightmap(source, index, bounds)
                       : cut_mesh(source, index, with_outer_walls(bounds, bounds_[index], source.window));
    std::erase_if(ground.shape.submeshes, [](const Submesh& submesh) { return submesh.triangles.empty(); });
    for (Submesh& submesh : ground.shape.submeshes) {
      for (Vertex& vertex : submesh.vertices) vertex.position = vertex.position - source.origin;
    }
    return ground;
  }

 private:
  struct Whole {
    Shape shape;
    std::vector<model::BoundsIndex> indices;  // By submesh, for tiles.
  };

  Shape cut_heightmap(const Source& source, std::size_t index, const model::Bounds& bounds) const {
    const model::Surface& surface = source.scene->surfaces[index];
    const HeightMesh heights(surface, bounds_[index], source.tile ? source.tile->longest_side() : 0);
    if (heights.stride() > 1) {
      Shapes::of(source).warn(
          fmt::format("the ground '{}' has only one pixel in {} each way, since a file holds {} heights of it, so "
                      "objects may hang or "
                      "sink there; {} keeps more",
                      surface.name, heights.stride(), files::with_commas(kMaxHeights),
                      source.tile ? "a smaller --tile" : "--tile"));
    }
    const Submesh cells = heights.over(bounds);
    Shape shape{{}, {plain_material(surface.name, kTerrainColour)}};
    // The outline of a raster that is turned or reprojected is not exactly that of its pixels.
    model::Bounds kept =
        surface.heights.is_large() ? bounds : source.window.value_or(bounds.grown(bounds.longest_side()));
    if (source.tile) kept = kept.cut_to(*source.tile);
    shape.submeshes.push_back(clipped(cells, cells.triangles, kept));
    return shape;
  }

  Shape cut_mesh(const Source& source, std::size_t index, const model::Bounds& bounds) {
    const Whole& whole = whole_of(source, index);
    Shape shape{{}, whole.shape.materials};
    for (std::size_t i = 0; i < whole.shape.submeshes.size(); ++i) {
      const Submesh& submesh = whole.shape.submeshes[i];
      std::vector<Triangle> near;
      if (source.tile) {
        whole.indices[i].any(bounds, [&](std::size_t triangle) {
          near.push_back(submesh.triangles[triangle]);
          return false;
        });
        std::ranges::sort(near);  // The index's order is not fixed.
      }
      shape.submeshes.push_back(clipped(submesh, source.tile ? near : submesh.triangles, bounds));
    }
    return shape;
  }

  const Whole& whole_of(const Source& source, std::size_t index) {
    const model::Surface& surface = source.scene->surfaces[index];
    std::unique_ptr<Whole>& whole = wholes_[index];
    if (!whole) {
      whole = std::make_unique<Whole>();
      whole->shape = surface.has_faces()
                         ? Shapes::of(source).of_mesh_surface(index, kPlainGroundColour)
                         : plane_shape(surface, bounds_[index], model::metres_per_unit(source.scene->units));
    }
    if (source.tile && whole->indices.empty())
      std::ranges::transform(whole->shape.submeshes, std::back_inserter(whole->indices), index_of_triangles);
    return *whole;
  }

  std::vector<model::Bounds> bounds_;  // By surface, as the others are.
  std::vector<std::string> identifiers_;
  std::vector<std::unique_ptr<Whole>> wholes_;
};

std::vector<model::Bounds> ground_bounds(const Source& source) {
  std::optional<Window> window;
  if (source.window)
    window = {source.window->low.x, source.window->low.y, source.window->high.x, source.window->high.y};
  const model::Bounds in_use = ground_in_use(*source.scene, window);
  std::vector<model::Bounds> all;
  for (const model::Surface& surface : source.scene->surfaces) {
    model::Bounds bounds = surface.bounded ? model::Bounds() : in_use;
    bounds.add(surface.extent.outline);
    for (const model::Point3 vertex : surface.mesh.vertices) bounds.add(vertex.plan());
    if (surface.heights.is_large()) bounds = bounds.cut_to(in_use);  // The folder has no more of it.
    all.push_back(source.window ? bounds.cut_to(*source.window) : bounds);
  }
  return all;
}

std::vector<GroundShape> ground_of(const Source& source) {
  if (!source.with_ground) return {};
  std::shared_ptr<GroundMeshes>& meshes = source.workspace->ground;
  if (!meshes) meshes = std::make_shared<GroundMeshes>(source);
  std::vector<GroundShape> all;
  for (std::size_t i = 0; i < source.scene->surfaces.size(); ++i) {
    if (GroundShape one = meshes->cut(source, i); !one.shape.submeshes.empty()) all.push_back(std::move(one));
  }
  return all;
}

}  // namespace strew::exports
