#include "src/write/export/floor_index.hpp"

#include "host/model/heightmap.hpp"
#include "host/model/mesh_floors.hpp"

namespace strew::exports {

FloorIndex::FloorIndex(const model::Surface& surface, double skin) : surface_(&surface), skin_(skin) {
  if (surface.kind == model::SurfaceKind::kPlane) {
    for (const model::Polygon& polygon : surface.extent.outline.polygons)
      model::for_each_side(polygon, [&](model::Point from, model::Point to) { sides_.push_back({from, to}); });
    sides_.insert(sides_.end(), surface.extent.outline.capsules.begin(), surface.extent.outline.capsules.end());
  }
  std::vector<model::Bounds> bounds;
  for (const model::Capsule& side : sides_) bounds.emplace_back().add(side);
  for (std::size_t i = 0; i < surface.mesh.faces.size() + surface.mesh.caps.size(); ++i) {
    model::Bounds& own = bounds.emplace_back();
    for (const model::Point3 corner : corners_of(surface.mesh, face(i))) own.add(corner.plan(), model::kOnEdge);
  }
  index_ = model::BoundsIndex(bounds);
}

const model::Face& FloorIndex::face(std::size_t index) const {
  const model::Mesh& mesh = surface_->mesh;
  return index < mesh.faces.size() ? mesh.faces[index] : mesh.caps[index - mesh.faces.size()];
}

bool FloorIndex::plane_holds(model::Point point) const {
  bool is_inside = false;
  const bool is_in_a_circle = index_.any({point, {model::kUnlimited, point.y}}, [&](std::size_t i) {
    const auto [from, to, radius] = sides_[i];
    if (radius > 0) return length(point - from) <= radius;
    if ((from.y > point.y) != (to.y > point.y) && (cross(to - from, point - from) > 0) == (to.y > from.y))
      is_inside = !is_inside;
    return false;
  });
  return is_in_a_circle || is_inside;
}

void FloorIndex::add_heights(model::Point point, bool is_on_it, std::vector<double>& heights) const {
  if (surface_->kind == model::SurfaceKind::kHeightmap) {
    if (const std::optional<double> z = terrain_height(*surface_, point)) heights.push_back(*z);
  } else if (surface_->kind == model::SurfaceKind::kPlane) {
    if (is_on_it || !surface_->bounded || plane_holds(point)) heights.push_back(surface_->plane_height(point));
  } else {
    std::vector<model::Hit> hits;
    index_.any({point, point}, [&](std::size_t i) {
      if (const std::optional<model::Hit> hit = hit_on_face(corners_of(surface_->mesh, face(i)), face(i), point))
        hits.emplace_back(*hit).cap = i >= surface_->mesh.faces.size();
      return false;
    });
    for (const model::Hit& floor : floors_among(std::move(hits), skin_, false)) heights.push_back(floor.z);
  }
}

std::optional<double> terrain_height(const model::Surface& heightmap, model::Point point) {
  const auto pixel_at = [](const model::Raster& raster, std::uint32_t column, std::uint32_t row) {
    return raster.is_large() ? read_pixels(*raster.source, {column, row, 1, 1})[0]
                             : raster.values[raster.all().index_of(column, row)];
  };
  const std::optional<model::Hit> hit = hit_on_heightmap(heightmap, point, pixel_at);
  return hit ? std::optional(hit->z) : std::nullopt;
}

}  // namespace strew::exports
