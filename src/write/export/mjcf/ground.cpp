#include "src/write/export/mjcf/ground.hpp"

#include <fmt/ranges.h>

#include "host/compile/trapezoids.hpp"
#include "host/model/bounds_index.hpp"
#include "host/model/footprint.hpp"
#include "host/model/heightmap.hpp"
#include "host/model/round_parts.hpp"
#include "host/model/triangle.hpp"
#include "host/model/units.hpp"

namespace strew::exports {
namespace {

constexpr Floats3 kFloorColour{0.8F, 0.8F, 0.78F};
constexpr Floats3 kObstacleColour{0.44F, 0.46F, 0.5F};

constexpr double kAboutRowsInMetres = 2;
constexpr double kSlabInMetres = 0.02;

/// Obstacles with no width or height get this much.
constexpr double kWireInMetres = 0.001;

/// Of a larger mesh, only the faces about the rows collide.
constexpr std::size_t kMaxFacesKeptWhole = 20'000;
constexpr double kMaxHeightsAcross = 1024;

/// Convex rings that make up the region. Round parts are inscribed, so that nothing beside them is cut.
std::vector<model::Ring> convex_rings_of(const model::Region& region, double wire) {
  std::vector<model::Ring> rings;
  for (const rules::Trapezoid& part : compile::cut_into_trapezoids(region.polygons)) {
    if (area_of(part) < wire * wire || part.top - part.bottom < wire / 100) continue;
    rings.push_back({{part.bottom_left, part.bottom},
                     {part.bottom_right, part.bottom},
                     {part.top_right, part.top},
                     {part.top_left, part.top}});
  }
  for (const model::Capsule& capsule : region.capsules)
    rings.push_back(model::inscribed({capsule.from, capsule.to, std::max(capsule.radius, wire / 2)}, 16));
  return rings;
}

/// The prisms on the rings, between the heights that `heights_at` gives for each corner.
template <typename HeightsAt>
std::vector<Piece> prisms_on(const std::vector<model::Ring>& rings, HeightsAt heights_at) {
  std::vector<Piece> prisms;
  for (const model::Ring& ring : rings) {
    Piece points;
    for (const model::Point corner : ring) {
      const model::Range<double> z = heights_at(corner);
      points.insert(points.end(), {{corner.x, corner.y, z.min}, {corner.x, corner.y, z.max}});
    }
    if (Hull hull = hull_around(points); !hull.corners.empty()) prisms.push_back(std::move(hull.corners));
  }
  return prisms;
}

class MjcfGround {
 public:
  MjcfGround(const model::Scene& scene, std::span<const Row> rows, MjcfAssets& assets)
      : rows_(rows), assets_(&assets), metres_(model::metres_per_unit(scene.units)) {
    std::vector<model::Bounds> about(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      about[i].add({rows[i].x, rows[i].y}, model::Footprint::of(scene, rows[i]).reach + kAboutRowsInMetres / metres_);
      bounds_.add(about[i]);
    }
    if (rows.empty()) bounds_.add({0, 0}, kAboutRowsInMetres / metres_);
    about_rows_ = model::BoundsIndex(about);
  }

  std::string add_surface(const std::string& name, const model::Surface& surface) const {
    if (surface.has_faces()) return add_mesh(name, surface.mesh, kFloorColour);
    return surface.kind == model::SurfaceKind::kPlane ? add_plane(name, surface) : add_heightmap(name, surface);
  }

  /// One with no heights only keeps objects off some ground, as a road or a robot's base does.
  std::string add_obstacle(const std::string& name, const model::Obstacle& obstacle) const {
    if (!obstacle.solid || !obstacle.has_heights()) return {};
    if (!obstacle.shape.faces.empty()) return add_mesh(name, obstacle.shape, kObstacleColour);
    const double wire = kWireInMetres / metres_;
    const model::Range<double> z{std::min(obstacle.z.min, obstacle.z.max - wire), obstacle.z.max};
    return assets_->add_pieces(name, prisms_on(convex_rings_of(obstacle.region, wire), [&](model::Point) { return z; }),
                               metres_, kObstacleColour);
  }

 private:
  std::string add_mesh(const std::string& name, const model::Mesh& given, const Floats3& colour) const {
    std::vector<Piece> pieces = convex_pieces(with_solids(given, metres_), metres_);
    if (given.faces.size() > kMaxFacesKeptWhole) {
      std::erase_if(pieces, [&](const Piece& piece) {
        model::Bounds plan;
        for (const model::Point3 corner : piece) plan.add(corner.plan());
        return !about_rows_.any(plan, [](std::size_t) { return true; });
      });
    }
    const std::string visual = assets_->add_visual(name, given, metres_, colour);
    return visual + assets_->add_pieces(name, pieces, metres_);
  }

  /// MuJoCo's plane is solid all the way down, so one that has an edge or an object under it is a slab.
  std::string add_plane(const std::string& name, const model::Surface& surface) const {
    const auto height_at = [&](model::Point at) { return surface.plane_height(at); };
    const auto is_under = [&](const Row& row) {
      return row.z - std::min(static_cast<double>(row.clearance), 0.0) <
             height_at({row.x, row.y}) - kSlabInMetres / metres_;
    };
    if (!surface.bounded && std::ranges::none_of(rows_, is_under)) {
      const model::Point middle = (bounds_.low + bounds_.high) * 0.5;
      return fmt::format("      <geom type=\"plane\" size=\"0 0 1\" pos=\"{}\" zaxis=\"{}\" rgba=\"{} 1\"/>\n",
                         mjcf_point({middle.x, middle.y, height_at(middle)}, metres_),
                         mjcf_point({-surface.gradient.x, -surface.gradient.y, 1}, 1), fmt::join(kFloorColour, " "));
    }
    const std::vector<model::Ring> rings = surface.bounded
                                               ? convex_rings_of(surface.extent.outline, kWireInMetres / metres_)
                                               : std::vector<model::Ring>{bounds_.ring()};
    const auto heights_at = [&](model::Point at) {
      return model::Range<double>{height_at(at) - kSlabInMetres / metres_, height_at(at)};
    };
    return assets_->add_pieces(name, prisms_on(rings, heights_at), metres_, kFloorColour);
  }

  /// The points of a height field: the raster's own pixels, if it is north up and they are not too many.
  struct HeightGrid {
    model::Point low;
    model::Point step;
    int columns = 0;
    int rows = 0;
  };

  static HeightGrid grid_over(const model::Raster& raster, const model::Bounds& bounds) {
    const model::Point pixel = raster.map.pixel_of(bounds.low);
    const auto [per_x, per_y] = model::pixel_steps(raster, bounds.low);
    const model::Point size = bounds.high - bounds.low;
    const model::Point step{std::max(1 / length(per_x), size.x / kMaxHeightsAcross),
                            std::max(1 / length(per_y), size.y / kMaxHeightsAcross)};
    const auto past_a_middle = [](double at, double way) {
      const double pixels = way < 0 ? 0.5 - at : at - 0.5;
      return pixels - std::floor(pixels);
    };
    return {{bounds.low.x - step.x * past_a_middle(pixel.x, per_x.x),
             bounds.low.y - step.y * past_a_middle(pixel.y, per_y.y)},
            step,
            static_cast<int>(size.x / step.x) + 3,
            static_cast<int>(size.y / step.y) + 3};
  }

  std::string add_heightmap(const std::string& name, const model::Surface& surface) const {
    model::Bounds extent;
    extent.add(surface.extent.outline);
    const model::Bounds bounds = bounds_.cut_to(extent);
    if (bounds.empty()) return {};
    model::Surface thin{.kind = surface.kind, .triangles = surface.triangles};
    if (surface.heights.is_large()) thin.heights = thinned(surface.heights, bounds, std::size_t{1} << 20);
    const model::Surface& sheet = surface.heights.is_large() ? thin : surface;
    const HeightGrid grid = grid_over(sheet.heights, bounds);
    const auto pixel_at = [](const model::Raster& raster, std::uint32_t column, std::uint32_t row) {
      return raster.values[raster.all().index_of(column, row)];
    };
    std::vector<double> heights;
    model::Range<double> z{model::kUnlimited, -model::kUnlimited};
    for (int row = grid.rows; row-- > 0;) {  // The file's first row is the northernmost.
      for (int column = 0; column < grid.columns; ++column) {
        const model::Point at{std::clamp(grid.low.x + column * grid.step.x, extent.low.x, extent.high.x),
                              std::clamp(grid.low.y + row * grid.step.y, extent.low.y, extent.high.y)};
        const std::optional<model::Hit> hit = model::hit_on_heightmap(sheet, at, pixel_at);
        heights.push_back(hit ? hit->z : -model::kUnlimited);
        if (hit) z = {std::min(z.min, hit->z), std::max(z.max, hit->z)};
      }
    }
    if (z.min > z.max) return {};
    const model::Point half{(grid.columns - 1) * grid.step.x / 2, (grid.rows - 1) * grid.step.y / 2};
    Text& text = assets_->text();
    print(text, R"(    <hfield name="{}" nrow="{}" ncol="{}" size="{} 1" elevation=")", name, grid.rows, grid.columns,
          mjcf_point({half.x, half.y, std::max(z.max - z.min, kWireInMetres / metres_)}, metres_));
    for (const double height : heights) print(text, "{} ", static_cast<float>(std::max(height - z.min, 0.0) * metres_));
    print(text, "\"/>\n");
    return fmt::format("      <geom type=\"hfield\" hfield=\"{}\" pos=\"{}\" rgba=\"{} 1\"/>\n", name,
                       mjcf_point({grid.low.x + half.x, grid.low.y + half.y, z.min}, metres_),
                       fmt::join(kFloorColour, " "));
  }

  std::span<const Row> rows_;
  MjcfAssets* assets_;
  double metres_;
  model::Bounds bounds_;
  model::BoundsIndex about_rows_;
};

}  // namespace

std::string add_ground(const model::Scene& scene, std::span<const Row> rows, MjcfAssets& assets) {
  const MjcfGround ground(scene, rows, assets);
  std::string geoms;
  // An asset's identifier has no dot, so these names are free.
  for (std::size_t i = 0; i < scene.surfaces.size(); ++i)
    geoms += ground.add_surface(fmt::format("surface.{}", i), scene.surfaces[i]);
  for (std::size_t i = 0; i < scene.obstacles.size(); ++i)
    geoms += ground.add_obstacle(fmt::format("obstacle.{}", i), scene.obstacles[i]);
  return geoms;
}

}  // namespace strew::exports
