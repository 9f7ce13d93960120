#include "host/verify/terrain.hpp"

#include "host/model/heightmap.hpp"
#include "host/verify/pixels.hpp"

namespace strew::verify {
namespace {

using model::kOnEdge;

model::Bounds pixels_about(const model::Raster& raster, const Footprint& footprint, double distance) {
  const auto [per_x, per_y] = pixel_steps(raster, footprint.at);
  const auto reach = [&](Point way) { return dot(footprint.furthest(way), way) + distance * length(way); };
  const Point middle = raster.map.pixel_of(footprint.at);
  return {middle - Point{reach({-per_x.x, -per_y.x}), reach({-per_x.y, -per_y.y})},
          middle + Point{reach({per_x.x, per_y.x}), reach({per_x.y, per_y.y})}};
}

}  // namespace

bool any_pixel(const model::Raster& raster, const Footprint& footprint, double distance, double spread,
               const std::function<bool(float)>& test) {
  if (raster.empty() || !is_mapped(raster, footprint.at)) return false;
  const model::Bounds box = pixels_about(raster, footprint, std::max(distance, 0.0));
  const auto [per_x, per_y] = pixel_steps(raster, footprint.at);
  const Point middle = raster.map.pixel_of(footprint.at);
  const auto offset_of = [&, x = per_x, y = per_y](double column, double row) {
    const Point step = Point{column, row} - middle;
    return Point{cross(step, y), cross(x, step)} * (1 / cross(x, y));
  };
  const auto index = [](double coordinate, std::uint32_t count) {
    return static_cast<std::uint32_t>(std::clamp<double>(coordinate, 0, count));
  };
  for (std::uint32_t row = index(box.low.y - spread, raster.rows); row < index(box.high.y + spread + 1, raster.rows);
       ++row) {
    for (std::uint32_t column = index(box.low.x - spread, raster.columns);
         column < index(box.high.x + spread + 1, raster.columns); ++column) {
      if (!test(pixel_at(raster, column, row))) continue;
      const std::array square{offset_of(column - spread, row - spread), offset_of(column + 1 + spread, row - spread),
                              offset_of(column + 1 + spread, row + 1 + spread),
                              offset_of(column - spread, row + 1 + spread)};
      if (closer_than(footprint, square, distance)) return true;
    }
  }
  return false;
}

IndexedSurface::IndexedSurface(const model::Surface& surface, std::size_t index, double skin)
    : surface_(&surface),
      index_(index),
      skin_(skin),
      extent_(surface.extent),
      has_voids_(surface.heights.is_large() ||
                 std::ranges::any_of(surface.heights.values, [](float value) { return std::isnan(value); })) {
  std::vector<model::Bounds> bounds(surface.mesh.faces.size() + surface.mesh.caps.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    for (const Point3 corner : triangle(face(i))) bounds[i].add(corner.plan(), kOnEdge);
  }
  faces_ = BoundsIndex(bounds);
  for (const model::Bounds& of_face : bounds) bounds_.add(of_face);
  bounds_.add(surface.extent.outline);
  bounds_ = bounds_.grown(surface.extent.bulge + skin);
  bounds.assign(surface.mesh.rims.size(), {});
  for (std::size_t i = 0; i < bounds.size(); ++i)
    bounds[i].add(model::Capsule{surface.mesh.rims[i].from.plan(), surface.mesh.rims[i].to.plan()});
  rims_ = BoundsIndex(bounds);
}

std::optional<Hit> IndexedSurface::on_heightmap(Point point) const {
  std::optional<Hit> hit = hit_on_heightmap(*surface_, point, pixel_at);
  if (hit) hit->surface = index_;
  return hit;
}

void IndexedSurface::for_each_hit(Point point, const std::function<void(const Hit&)>& visit) const {
  for_each_hit_or_cap(point, [&](const Hit& hit) {
    if (!hit.cap) visit(hit);
  });
}

void IndexedSurface::for_each_hit_or_cap(Point point, const std::function<void(const Hit&)>& visit) const {
  if (surface_->kind == model::SurfaceKind::kHeightmap) {
    if (const std::optional<Hit> hit = on_heightmap(point)) visit(*hit);
  } else if (surface_->kind == model::SurfaceKind::kPlane) {
    if (surface_->bounded && !extent_.reaches(point, kOnEdge)) return;
    visit({surface_->plane_height(point), surface_->gradient, index_});
  }
  faces_.any({point, point}, [&](std::size_t i) {
    if (std::optional<Hit> hit = hit_on_face(triangle(face(i)), face(i), point)) {
      hit->surface = index_;
      hit->cap = i >= surface_->mesh.faces.size();
      visit(*hit);
    }
    return false;
  });
}

std::optional<Hit> IndexedSurface::nearest(Point point, double z) const {
  if (surface_->kind == model::SurfaceKind::kHeightmap) return on_heightmap(point);
  std::optional<Hit> best;
  for_each_hit(point, [&](const Hit& hit) {
    if (!best || std::abs(hit.z - z) < std::abs(best->z - z)) best = hit;
  });
  return best;
}

std::vector<Hit> IndexedSurface::floors(Point point, bool early_mesh_rules) const {
  std::vector<Hit> hits;
  for_each_hit_or_cap(point, [&](const Hit& hit) { hits.push_back(hit); });
  if (!surface_->has_faces()) return hits;
  return floors_among(std::move(hits), skin_, early_mesh_rules);
}

bool IndexedSurface::has_data_under(const Footprint& footprint, double margin) const {
  const model::Bounds box = pixels_about(surface_->heights, footprint, margin);
  return holds_pixel(surface_->heights, box.low) && holds_pixel(surface_->heights, box.high) &&
         !has_void_under(footprint, margin);
}

bool IndexedSurface::has_void_under(const Footprint& footprint, double margin) const {
  return has_voids_ &&
         any_pixel(surface_->heights, footprint, margin, 0.5, [](float value) { return std::isnan(value); });
}

}  // namespace strew::verify
