#include "src/write/export/looks/height_mesh.hpp"

#include "host/model/heightmap.hpp"

namespace strew::exports {
namespace {

/// A row or column of the mesh's vertices.
struct GridLine {
  std::uint32_t pixel;
  double at;  // In pixels from the raster's corner.
};

/// The lines along one axis that lie about the pixels from `wanted` on. The ground goes on level from the middle of the
/// outermost pixels to their edges.
std::vector<GridLine> grid_lines(std::int64_t held, std::int64_t held_size, std::int64_t wanted,
                                 std::int64_t wanted_size, std::int64_t stride) {
  const std::int64_t last = (held_size - 1 + stride - 1) / stride;
  std::vector<GridLine> lines;
  for (std::int64_t i = std::max<std::int64_t>((wanted - held) / stride - 2, -1);
       i <= std::min((wanted + wanted_size - held) / stride + 2, last + 1); ++i) {
    const std::int64_t pixel = held + std::clamp<std::int64_t>(i * stride, 0, held_size - 1);
    lines.push_back({static_cast<std::uint32_t>(pixel), static_cast<double>(pixel) + (i < 0 ? 0 : i > last ? 1 : 0.5)});
  }
  return lines;
}

/// Inverts the raster's map by Newton's method, and rounds as positions are, so that a round edge is exact.
model::Point point_at_pixel(const model::Raster& raster, model::Point pixel, model::Point start) {
  model::Point point = start;
  for (int step = 0; step < 12; ++step) {
    const model::Point off = pixel - raster.map.pixel_of(point);
    if (std::abs(off.x) + std::abs(off.y) < 1e-9) break;
    const auto [per_x, per_y] = model::pixel_steps(raster, point);
    point = point + model::Point{cross(off, per_y), cross(per_x, off)} * (1 / cross(per_x, per_y));
  }
  constexpr double kSteps = 1 << 24;
  return {std::round(point.x * kSteps) / kSteps, std::round(point.y * kSteps) / kSteps};
}

/// Row by row. A large raster is read a piece at a time.
std::vector<float> heights_at(const model::Raster& raster, std::span<const GridLine> columns,
                              std::span<const GridLine> rows) {
  const model::PixelRect part{columns.front().pixel, rows.front().pixel,
                              columns.back().pixel + 1 - columns.front().pixel,
                              rows.back().pixel + 1 - rows.front().pixel};
  std::vector<float> heights(columns.size() * rows.size());
  const auto take = [&](const model::PixelRect& piece, const std::vector<float>& values) {
    const auto first_from = [](std::span<const GridLine> lines, std::uint32_t pixel) {
      return static_cast<std::size_t>(std::ranges::lower_bound(lines, pixel, {}, &GridLine::pixel) - lines.begin());
    };
    const std::size_t left = first_from(columns, piece.column);
    for (std::size_t j = first_from(rows, piece.row); j < rows.size() && rows[j].pixel < piece.row + piece.rows; ++j) {
      for (std::size_t i = left; i < columns.size() && columns[i].pixel < piece.column + piece.columns; ++i)
        heights[j * columns.size() + i] = values[piece.index_of(columns[i].pixel, rows[j].pixel)];
    }
  };
  if (!raster.is_large()) {
    take(raster.all(), raster.values);
    return heights;
  }
  for (const model::PixelRect& piece : model::pieces_of(part, raster.source->piece()))
    take(piece, model::read_pixels(*raster.source, piece));
  return heights;
}

/// From the differences to the neighbours that have data.
void set_grid_normals(std::vector<Vertex>& grid, std::size_t columns) {
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const auto beside = [&](bool exists, std::size_t other) {
      return grid[exists && !std::isnan(grid[other].position.z) ? other : i].position;
    };
    const model::Point3 normal =
        cross(beside(i % columns + 1 < columns, i + 1) - beside(i % columns > 0, i - 1),
              beside(i + columns < grid.size(), i + columns) - beside(i >= columns, i - columns));
    assimp::set_direction(grid[i].normal, normal * (normal.z < 0 ? -1 : 1));
  }
}

}  // namespace

HeightMesh::HeightMesh(const model::Surface& surface, const model::Bounds& bounds, double tile_side)
    : raster_(&surface.heights),
      held_(model::pixels_under(*raster_, bounds)),
      middle_((bounds.low + bounds.high) * 0.5) {
  const auto [per_x, per_y] = model::pixel_steps(*raster_, middle_);
  const auto in_a_file = [&](std::uint32_t pixels, double along_x, double along_y) {
    const double in_a_tile = std::ceil(tile_side * (std::abs(along_x) + std::abs(along_y)) - 1e-6);
    return tile_side > 0 ? std::min<double>(pixels, in_a_tile) : pixels;
  };
  const double columns = in_a_file(held_.columns, per_x.x, per_y.x);
  const double rows = in_a_file(held_.rows, per_x.y, per_y.y);
  while ((columns / stride_ + 3) * (rows / stride_ + 3) > kMaxHeights) ++stride_;
}

Submesh HeightMesh::over(const model::Bounds& bounds) const {
  const model::PixelRect wanted = model::pixels_under(*raster_, bounds);
  const std::vector<GridLine> columns = grid_lines(held_.column, held_.columns, wanted.column, wanted.columns, stride_);
  const std::vector<GridLine> rows = grid_lines(held_.row, held_.rows, wanted.row, wanted.rows, stride_);
  Submesh mesh{{.material = 0, .has_normals = true, .uv_sets = 1}, {}, {}};
  if (columns.empty() || rows.empty()) return mesh;
  const std::vector<float> heights = heights_at(*raster_, columns, rows);
  mesh.vertices.reserve(heights.size());
  for (const GridLine& row : rows) {
    for (const GridLine& column : columns) {
      const model::Point at = point_at_pixel(*raster_, {column.at, row.at}, middle_);
      const double height = heights[mesh.vertices.size()];
      mesh.vertices.push_back({.position = {at.x, at.y, height}});
      mesh.vertices.back().uv[0] = {static_cast<float>(column.at / raster_->columns),
                                    static_cast<float>(row.at / raster_->rows)};
    }
  }
  set_grid_normals(mesh.vertices, columns.size());
  const auto [per_x, per_y] = model::pixel_steps(*raster_, middle_);
  const bool is_mirrored = cross(per_x, per_y) < 0;  // As a raster with north up is.
  const auto width = static_cast<std::uint32_t>(columns.size());
  for (std::uint32_t a = 0; a + width + 1 < heights.size(); ++a) {
    const std::uint32_t d = a + width + 1;  // The diagonal is that of `interpolation: triangles`.
    if (d % width == 0 || std::isnan(heights[a] + heights[a + 1] + heights[d - 1] + heights[d])) continue;
    const std::uint32_t b = is_mirrored ? d - 1 : a + 1;
    mesh.triangles.insert(mesh.triangles.end(), {{a, b, d}, {a, d, a + d - b}});
  }
  return mesh;
}

}  // namespace strew::exports
