// The ground under the pixels of a view.
#pragma once

#include <numbers>

#include "host/model/heightmap.hpp"
#include "host/model/triangle.hpp"
#include "kernels/core/parallel.hpp"
#include "src/write/preview/crossings.hpp"
#include "src/write/preview/view.hpp"

namespace strew::preview {

/// A rectangle of pixels for which one hit stands.
struct Patch {
  int first_column;
  int end_column;
  int first_row;
  int end_row;

  /// The pixels whose middles are in `bounds`.
  static Patch in(const View& view, const model::Bounds& bounds) {
    const model::Point low = view.pixel(bounds.low);
    const model::Point high = view.pixel(bounds.high);
    return {clamped_floor(low.x + 0.5, view.width), clamped_floor(high.x + 0.5, view.width),
            clamped_floor(high.y + 0.5, view.height), clamped_floor(low.y + 0.5, view.height)};
  }

  model::Point middle(const View& view) const {
    return view.middle_of((first_column + end_column) / 2, (first_row + end_row) / 2);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (int row = first_row; row < end_row; ++row) {
      for (int column = first_column; column < end_column; ++column) visit(column, row);
    }
  }
};

/// A large raster as finely as the view shows it.
inline model::Raster thinned_for(const View& view, const model::Raster& raster) {
  return thinned(raster, {view.middle_of(-1, view.height), view.middle_of(view.width, -1)},
                 2 * view.index_of(0, view.height));
}

/// Visits the patches of a row from `left` to `right`, on the plane that gives `hit` at `origin`.
template <typename Visit>
void sample_span(const View& view, int grain, int row, double left, double right, model::Point origin, model::Hit hit,
                 Visit visit) {
  const model::Hit plane = hit;
  const int end = clamped_floor(right + 0.5, view.width);
  const int step = plane.gradient.x == 0 ? view.width : grain;
  for (Patch patch{0, clamped_floor(left + 0.5, view.width), row, row + 1}; patch.end_column < end;) {
    patch.first_column = patch.end_column;
    patch.end_column = std::min((patch.first_column / step + 1) * step, end);  // In line with other rows' patches.
    const model::Point at = patch.middle(view);
    hit.z = plane.at({at.x - origin.x, at.y - origin.y});
    visit(patch, hit);
  }
}

template <typename Visit>
void sample_plane(const View& view, int grain, const model::Surface& surface, Visit visit) {
  const model::Bounds all{view.middle_of(-1, view.height), view.middle_of(view.width, -1)};
  const std::vector<model::Polygon> everywhere{{all.ring()}};
  for (const model::Polygon& polygon : surface.bounded ? surface.extent.outline.polygons : everywhere) {
    const std::vector<Crossing> crossings = crossings_of(view.pixels(polygon), view.width, view.height, 1);
    const auto x_of = [&](std::size_t i) { return 1.0 * crossings[i].x / Crossing::kSteps; };
    for (std::size_t i = 0; i < crossings.size(); i += 2)
      sample_span(view, grain, crossings[i].row, x_of(i), x_of(i + 1), surface.origin.plan(),
                  {surface.origin.z, surface.gradient}, visit);
  }
}

template <typename Visit>
void sample_mesh(const View& view, int grain, const model::Mesh& mesh, Visit visit) {
  std::vector<std::optional<double>> first_crossings(static_cast<std::size_t>(view.height));  // A row has two or none.
  for (const model::Face& face : mesh.faces) {
    const model::Triangle corners = corners_of(mesh, face);
    if (model::is_wall(corners)) continue;
    const model::Point3 normal = model::normal_of(corners);
    const model::Hit hit{
        corners[0].z, {-normal.x / normal.z, -normal.y / normal.z}, 0, face.part, face.faces_up(normal.z > 0)};
    const auto cross = [&](int row, double x) {
      std::optional<double>& first = first_crossings[static_cast<std::size_t>(row)];
      if (first) sample_span(view, grain, row, std::min(*first, x), std::max(*first, x), corners[0].plan(), hit, visit);
      first = first ? std::nullopt : std::optional(x);
    };
    for (std::size_t i = 0; i < 3; ++i)
      for_each_crossing(view.pixel(corners.at(i).plan()), view.pixel(corners.at((i + 1) % 3).plan()), view.height,
                        cross);
  }
}

/// Visits a heightmap in squares that are no larger than its cells.
template <typename Visit>
void sample_heightmap(const View& view, int grain, const model::Surface& surface, Visit visit) {
  model::Surface thin{.kind = surface.kind};
  if (surface.heights.is_large()) thin.heights = thinned_for(view, surface.heights);
  const model::Surface& sheet = surface.heights.is_large() ? thin : surface;
  const auto pixel_at = [](const model::Raster& raster, std::uint32_t column, std::uint32_t row) {
    return raster.values[raster.all().index_of(column, row)];
  };
  model::Bounds bounds;
  bounds.add(surface.extent.outline);
  const Patch all = Patch::in(view, bounds);
  const auto cell_at = [&](int i) {
    return surface.heights.map.pixel_of(view.middle_of(all.first_column + i, all.first_row + i));
  };
  const double cells_per_pixel =
      std::hypot(cell_at(1).x - cell_at(0).x, cell_at(1).y - cell_at(0).y) / std::numbers::sqrt2;
  const auto side = static_cast<int>(cells_per_pixel < 1 ? std::min<double>(1 / cells_per_pixel, grain) : 1);
  parallel_for(static_cast<std::size_t>((all.end_row - all.first_row + side - 1) / side), [&](std::size_t i) {
    const int row = all.first_row + static_cast<int>(i) * side;
    for (int column = all.first_column; column < all.end_column; column += side) {
      const Patch patch{column, std::min(column + side, all.end_column), row, std::min(row + side, all.end_row)};
      if (const std::optional<model::Hit> hit = hit_on_heightmap(sheet, patch.middle(view), pixel_at))
        visit(patch, *hit);
    }
  });
}

/// Calls `visit(patch, hit)` for all of a surface that is under the middle of a pixel. On a slope, a patch is up to
/// `grain` pixels across. Patches that share no pixel may be visited at once.
template <typename Visit>
void sample_ground(const View& view, int grain, const model::Surface& surface, Visit visit) {
  if (surface.has_faces()) {
    sample_mesh(view, grain, surface.mesh, visit);
  } else if (surface.kind == model::SurfaceKind::kPlane) {
    sample_plane(view, grain, surface, visit);
  } else {
    sample_heightmap(view, grain, surface, visit);
  }
}

}  // namespace strew::preview
