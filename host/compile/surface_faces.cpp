#include "host/compile/surface_faces.hpp"

#include "host/compile/regions.hpp"
#include "host/compile/trapezoids.hpp"
#include "host/model/heightmap.hpp"
#include "kernels/geometry/mesh_walk.hpp"

namespace strew::compile {
namespace {

rules::Face anticlockwise_face(rules::Vertex a, rules::Vertex b, rules::Vertex c) {
  rules::Face face{{{a, b, c}}};
  if (cross(b.at - a.at, c.at - a.at) < 0) std::swap(face.corners[0], face.corners[2]);
  if (rules::is_edge_on(rules::gradient_through(a, b, c))) face.flags = rules::Face::kEdgeOn;
  return face;
}

}  // namespace

rules::Face compile_face(const model::Mesh& mesh, const model::Face& face, std::uint32_t first_part) {
  const auto vertex = [&](std::size_t i) {
    const model::Point3 corner = mesh.vertices[face.corners.at(i)];
    return rules::Vertex{{corner.x, corner.y}, corner.z};
  };
  rules::Face compiled{{{vertex(0), vertex(1), vertex(2)}}, first_part + face.part};
  const double area = cross(vertex(1).at - vertex(0).at, vertex(2).at - vertex(0).at);
  std::uint32_t flags = (face.flags & model::Face::kSolid) != 0 ? rules::Face::kSolid : 0;
  if ((area < 0) != ((face.flags & model::Face::kInverted) != 0)) flags |= rules::Face::kDown;
  if (area < 0) {
    std::swap(compiled.corners[0], compiled.corners[2]);
    flags |= ((face.flags & 1U) << 1) | ((face.flags & 2U) >> 1) | (face.flags & 4U);
  } else {
    flags |= face.flags & 7U;
  }
  const rules::Vec<double> gradient = rules::gradient_through(vertex(0), vertex(1), vertex(2));
  if (!(dot(gradient, gradient) < rules::kWallSteepness * rules::kWallSteepness)) flags |= rules::Face::kWall;
  if (rules::is_edge_on(gradient)) flags |= rules::Face::kEdgeOn;
  compiled.flags = static_cast<std::uint8_t>(flags);
  return compiled;
}

model::Bounds bounds_of(const rules::Face& face) {
  model::Bounds bounds;
  for (const rules::Vertex& corner : face.corners.items) bounds.add(model::Point{corner.at.x, corner.at.y});
  return bounds;
}

std::vector<rules::Face> faces_of_plane(const model::Surface& plane, const model::Bounds& limit) {
  const auto corner = [&](double x, double y) { return rules::Vertex{{x, y}, plane.plane_height({x, y})}; };
  std::vector<rules::Face> faces;
  const std::vector<model::Polygon> endless{{limit.ring()}};
  for (const rules::Trapezoid& piece : cut_into_trapezoids(plane.bounded ? plane.extent.outline.polygons : endless)) {
    const rules::Vertex first = corner(piece.bottom_left, piece.bottom);
    const rules::Vertex third = corner(piece.top_right, piece.top);
    faces.push_back(anticlockwise_face(first, corner(piece.bottom_right, piece.bottom), third));
    faces.push_back(anticlockwise_face(first, third, corner(piece.top_left, piece.top)));
  }
  std::erase_if(faces, [](const rules::Face& face) { return !face.bears(); });
  return faces;
}

std::vector<model::Rim> outline_of_plane(const model::Surface& plane) {
  std::vector<model::Rim> sides;
  const auto raised = [&](model::Point at) { return model::Point3{at.x, at.y, plane.plane_height(at)}; };
  for (const model::Polygon& polygon : plane.extent.outline.polygons) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const bool has_floor_on_left = (model::signed_area(polygon[i]) > 0) == (i == 0);
      model::for_each_side(polygon[i], [&](model::Point a, model::Point b) {
        sides.push_back(has_floor_on_left ? model::Rim{raised(a), raised(b)} : model::Rim{raised(b), raised(a)});
      });
    }
  }
  // Versions of GEOS start and wind their rings differently.
  std::ranges::sort(sides, {}, [](const model::Rim& side) { return std::pair(side.from, side.to); });
  return sides;
}

/// Newton's method, of which one step is exact for an affine map.
model::Point place_of_pixel(const model::Raster& raster, model::Point pixel) {
  model::Point place = raster.map.origin;
  for (int step = 0; step < (raster.map.order > 2 ? 5 : 1); ++step) {
    const auto [per_x, per_y] = model::pixel_steps(raster, place);
    const model::Point miss = pixel - raster.map.pixel_of(place);
    place = place + model::Point{cross(miss, per_y), cross(per_x, miss)} * (1 / cross(per_x, per_y));
  }
  return place;
}

HeightmapCells::HeightmapCells(const model::Surface& surface) : surface_(&surface) {
  assert(!surface.heights.is_large());
  bounds_.add(surface.heights.outline);
}

rules::HeightCell HeightmapCells::cell(std::uint32_t column, std::uint32_t row) const {
  const model::Raster& raster = surface_->heights;
  const rules::Vec<std::uint32_t> size{raster.columns, raster.rows};
  const rules::Raster view{.map = {},
                           .bounds = {},
                           .first = {},
                           .held = size,
                           .values = view_of(raster.values),
                           .flags = {},
                           .block_flags = {}};
  return rules::HeightCell::of(view, std::int64_t{column} - 1, std::int64_t{row} - 1);
}

model::Point HeightmapCells::place_of(model::Point indices) const {
  const model::Raster& raster = surface_->heights;
  return place_of_pixel(raster, {std::clamp<double>(indices.x - 0.5, 0, raster.columns),
                                 std::clamp<double>(indices.y - 0.5, 0, raster.rows)});
}

model::Point3 HeightmapCells::corner(std::uint32_t column, std::uint32_t row) const {
  const model::Point at = place_of({1.0 * column, 1.0 * row});
  return {at.x, at.y, cell(column, row).corner};
}

void HeightmapCells::measure_row(std::uint32_t row, std::span<float> steepness) const {
  constexpr std::uint32_t kColumnsOfOneScale = 256;
  std::array<model::Point, 2> steps;
  for (std::uint32_t column = 0; column < columns(); ++column) {
    if (column % kColumnsOfOneScale == 0)
      steps = model::pixel_steps(surface_->heights, place_of({1.0 * column, 1.0 * row}));
    const rules::HeightCell own = cell(column, row);
    const auto squared_at = [&](rules::Vec<double> at) {
      const rules::Vec<double> rise = own.bilinear(at).gradient;
      const rules::Vec<double> gradient{dot(rise, vec_of(steps[0])), dot(rise, vec_of(steps[1]))};
      return dot(gradient, gradient);
    };
    double squared = std::max(squared_at({1, 0}), squared_at({0, 1}));
    if (!surface_->triangles) squared = std::max({squared, squared_at({0, 0}), squared_at({1, 1})});
    steepness[column] = static_cast<float>(own.is_void() ? rules::kNotANumber : std::sqrt(squared));
  }
}

std::vector<model::Rim> HeightmapCells::outline() const {
  std::vector<model::Point3> ring;
  ring.reserve(2 * (std::size_t{columns()} + rows()));
  for (std::uint32_t i = 0; i < columns(); ++i) ring.push_back(corner(i, 0));
  for (std::uint32_t i = 0; i < rows(); ++i) ring.push_back(corner(columns(), i));
  for (std::uint32_t i = columns(); i > 0; --i) ring.push_back(corner(i, rows()));
  for (std::uint32_t i = rows(); i > 0; --i) ring.push_back(corner(0, i));
  const model::Point first = ring[0].plan();
  if (cross(corner(columns(), 0).plan() - first, corner(0, rows()).plan() - first) < 0) std::ranges::reverse(ring);
  std::vector<model::Rim> sides;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const model::Rim side{ring[i], ring[(i + 1) % ring.size()]};
    if (!std::isnan(side.from.z + side.to.z)) sides.push_back(side);
  }
  return sides;
}

void HeightmapCells::for_each_face(const model::Bounds& bounds, model::Range<double> heights, double tolerance,
                                   const std::function<void(const rules::Face&)>& visit) const {
  const model::Bounds within = bounds.cut_to(bounds_.grown(bounds_.longest_side() / 50));
  if (within.empty()) return;
  model::Bounds indices;
  for (const model::Point at : within.ring())
    indices.add(surface_->heights.map.pixel_of(at) + model::Point{0.5, 0.5}, surface_->heights.map.order > 2 ? 0.5 : 0);
  const auto index = [](double at, double count) { return static_cast<std::uint32_t>(std::clamp(at, 0.0, count - 1)); };
  const auto visit_cell = [&](model::Point first, const rules::HeightCell& own) {
    const double cuts = surface_->triangles ? 1 : std::floor(std::sqrt(std::abs(own.twist) / (4 * tolerance))) + 1;
    const auto vertex = [&](std::uint32_t x, std::uint32_t y) {
      const model::Point inside{x / cuts, y / cuts};
      return rules::Vertex{vec_of(place_of(first + inside)), own.bilinear(vec_of(inside)).z};
    };
    const model::Point low = (indices.low - first) * cuts;
    const model::Point high = (indices.high - first) * cuts;
    for (std::uint32_t y = index(low.y, cuts); y <= index(high.y, cuts); ++y) {
      for (std::uint32_t x = index(low.x, cuts); x <= index(high.x, cuts); ++x) {
        const rules::Vertex near = vertex(x, y);
        const rules::Vertex far = vertex(x + 1, y + 1);
        for (const rules::Vertex& beside : {vertex(x + 1, y), vertex(x, y + 1)}) {
          if (const rules::Face face = anticlockwise_face(near, beside, far); face.bears()) visit(face);
        }
      }
    }
  };
  for (std::uint32_t row = index(indices.low.y, rows()); row <= index(indices.high.y, rows()); ++row) {
    for (std::uint32_t column = index(indices.low.x, columns()); column <= index(indices.high.x, columns()); ++column) {
      const rules::HeightCell own = cell(column, row);
      const auto [low, high] = std::minmax({0.0, own.across, own.down, own.across + own.down + own.twist});
      if (!own.is_void() && own.corner + low <= heights.max && own.corner + high >= heights.min)
        visit_cell({1.0 * column, 1.0 * row}, own);
    }
  }
}

}  // namespace strew::compile
