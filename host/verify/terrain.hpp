// The verifier's own reading of surfaces and rasters.
#pragma once

#include <functional>
#include <optional>

#include "host/model/mesh_floors.hpp"
#include "host/verify/regions.hpp"

namespace strew::verify {

using model::Hit;
using model::Triangle;

/// True if the value of a pixel that is closer than `distance` to the footprint, once grown by `spread` pixels, passes.
bool any_pixel(const model::Raster& raster, const Footprint& footprint, double distance, double spread,
               const std::function<bool(float)>& test);

class IndexedSurface {
 public:
  IndexedSurface(const model::Surface& surface, std::size_t index, double skin);

  const model::Surface& model() const { return *surface_; }
  const IndexedArea& extent() const { return extent_; }

  /// False if the surface lies wholly outside the rectangle.
  bool may_meet(const model::Bounds& query) const { return !surface_->bounded || !bounds_.cut_to(query).empty(); }

  /// Calls `visit(hit)` for each hit of a vertical line through the point, in no order.
  void for_each_hit(Point point, const std::function<void(const Hit&)>& visit) const;

  /// The hit nearest to a height.
  std::optional<Hit> nearest(Point point, double z) const;

  /// The hits that can be stood on, from the top. Faces that coincide in one floor each give a hit.
  std::vector<Hit> floors(Point point, bool early_mesh_rules) const;

  /// True if `test(triangle, face)` accepts a face whose bounds meet the query.
  template <typename Test>
  bool any_face(const model::Bounds& query, Test test) const {
    return faces_.any(
        query, [&](std::size_t i) { return i < surface_->mesh.faces.size() && test(triangle(face(i)), face(i)); });
  }

  template <typename Test>
  bool any_rim(const model::Bounds& query, Test test) const {
    return rims_.any(query, [&](std::size_t i) { return test(surface_->mesh.rims[i]); });
  }

  /// True if a heightmap has ground under the footprint and `margin` about it.
  bool has_data_under(const Footprint& footprint, double margin) const;

  bool has_void_under(const Footprint& footprint, double margin) const;

  Triangle triangle(const model::Face& face) const { return corners_of(surface_->mesh, face); }

 private:
  /// The caps come after the faces.
  const model::Face& face(std::size_t index) const {
    const model::Mesh& mesh = surface_->mesh;
    return index < mesh.faces.size() ? mesh.faces[index] : mesh.caps[index - mesh.faces.size()];
  }

  void for_each_hit_or_cap(Point point, const std::function<void(const Hit&)>& visit) const;
  std::optional<Hit> on_heightmap(Point point) const;

  const model::Surface* surface_;
  std::size_t index_;
  double skin_;
  IndexedArea extent_;
  model::Bounds bounds_;
  BoundsIndex faces_;
  BoundsIndex rims_;
  bool has_voids_;
};

}  // namespace strew::verify
