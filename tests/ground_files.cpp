#include "tests/ground_files.hpp"

#include <fmt/format.h>

#include "src/geometry/mesh_edges.hpp"

namespace strew::test {

std::string raw_samples(int columns, int rows, const std::function<double(int, int)>& sample) {
  std::string bytes;
  for (int i = 0; i < columns * rows; ++i) {
    const auto value = static_cast<unsigned>(std::lround(65535 * sample(i % columns, i / columns)));
    bytes += {static_cast<char>(value & 255U), static_cast<char>(value >> 8)};
  }
  return bytes;
}

std::string nav_mesh(const std::vector<NavNode>& nodes) {
  std::string vertices;
  std::string walls;
  std::string groups;
  std::size_t wall_count = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NavNode& node = nodes[i];
    for (const model::Point corner : node.rect.ring()) vertices += fmt::format("{} {}\n", corner.x, corner.y);
    for (const char side : node.walls) {
      const std::size_t first = std::string_view("senw").find(side);
      walls += fmt::format("{} {} {} -1\n", 4 * i + first, 4 * i + (first + 1) % 4, i);
      ++wall_count;
    }
    groups += fmt::format("{} 1\n0 0\n4 {} {} {} {}\n{} {} {}\n0\n0\n", node.group, 4 * i, 4 * i + 1, 4 * i + 2,
                          4 * i + 3, node.plane.x, node.plane.y, node.plane.z);
  }
  return fmt::format("{}\n{}0\n{}\n{}{}", 4 * nodes.size(), vertices, wall_count, walls, groups);
}

void MeshBuilder::quad(const std::array<model::Point3, 4>& corners) {
  const auto first = static_cast<std::uint32_t>(mesh_.vertices.size());
  const auto part = static_cast<std::uint32_t>(parts_.size() - 1);
  mesh_.vertices.insert(mesh_.vertices.end(), corners.begin(), corners.end());
  mesh_.faces.insert(mesh_.faces.end(), {{{first, first + 1, first + 2}, part}, {{first, first + 2, first + 3}, part}});
}

MeshBuilder& MeshBuilder::sheet(const model::Bounds& rect, const std::function<double(double, double)>& height,
                                int cells) {
  const auto corner = [&](int column, int row) {
    const double x = std::lerp(rect.low.x, rect.high.x, 1.0 * column / cells);
    const double y = std::lerp(rect.low.y, rect.high.y, 1.0 * row / cells);
    return model::Point3{x, y, height(x, y)};
  };
  for (int row = 0; row < cells; ++row) {
    for (int column = 0; column < cells; ++column)
      quad({corner(column, row), corner(column + 1, row), corner(column + 1, row + 1), corner(column, row + 1)});
  }
  return *this;
}

MeshBuilder& MeshBuilder::floor(const model::Bounds& rect, double z, int cells) {
  return sheet(rect, [z](double, double) { return z; }, cells);
}

MeshBuilder& MeshBuilder::box(const model::Bounds& rect, double low, double high) {
  model::for_each_side(rect.ring(), [&](model::Point a, model::Point b) {
    quad({{{a.x, a.y, low}, {b.x, b.y, low}, {b.x, b.y, high}, {a.x, a.y, high}}});
  });
  return floor(rect, high).floor({{rect.high.x, rect.low.y}, {rect.low.x, rect.high.y}}, low);
}

MeshBuilder& MeshBuilder::material(const std::string& name) {
  parts_.push_back({"", name});
  return *this;
}

model::Scene MeshBuilder::in(const Scene& scene, const std::vector<std::string>& nogo) const {
  model::Scene model = scene.model();
  model::Surface& surface = model.surfaces[0];
  surface.kind = model::SurfaceKind::kMesh;
  surface.mesh = mesh_;
  surface.parts = parts_;
  surface.nogo = nogo;
  scene::weld(surface.mesh);
  scene::find_edges(surface, model);
  return model;
}

std::string MeshBuilder::add_to(SceneBuilder& builder) const {
  std::vector<double> vertices;
  std::vector<std::uint32_t> triangles;
  for (const model::Point3 vertex : mesh_.vertices) vertices.insert(vertices.end(), {vertex.x, vertex.y, vertex.z});
  for (const model::Face& face : mesh_.faces)
    triangles.insert(triangles.end(), face.corners.begin(), face.corners.end());
  return builder.add_mesh({vertices, triangles});
}

}  // namespace strew::test
