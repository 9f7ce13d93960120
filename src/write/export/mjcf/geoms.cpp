#include "src/write/export/mjcf/geoms.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "host/model/point3.hpp"
#include "src/geometry/mesh_solids.hpp"

namespace strew::exports {

std::string mjcf_point(model::Point3 point, double scale) {
  return fmt::format("{} {} {}", point.x * scale + 0, point.y * scale + 0, point.z * scale + 0);
}

model::Mesh with_solids(model::Mesh mesh, double metres_per_unit) {
  if (std::ranges::none_of(mesh.faces, [](const model::Face& face) { return (face.flags & model::Face::kSolid) != 0; }))
    scene::find_solids(mesh, scene::MeshSides(mesh), metres_per_unit);
  return mesh;
}

model::Point3 MjcfAssets::open_mesh(const std::string& name, std::span<const model::Point3> vertices, double scale) {
  constexpr std::size_t kLeastVertices = 4;  // MuJoCo takes no fewer, even for one triangle.
  const model::Point3 origin = vertices[0];
  print(text_, R"(    <mesh name="{}" vertex=")", name);
  for (std::size_t i = 0; i < std::max(vertices.size(), kLeastVertices); ++i)
    print(text_, "{}{}", i > 0 ? " " : "", fmt::join(as_floats((vertices[i % vertices.size()] - origin) * scale), " "));
  return origin;
}

std::string MjcfAssets::add_visual(const std::string& name, const model::Mesh& mesh, double scale,
                                   const Floats3& colour) {
  const model::Point3 origin = open_mesh(name, mesh.vertices, scale);
  std::string_view before = R"(" face=")";
  for (const model::Face& face : mesh.faces)
    print(text_, "{}{}", std::exchange(before, " "), fmt::join(face.corners, " "));
  print(text_, "\"/>\n");
  return fmt::format("      <geom class=\"visual\" mesh=\"{}\" pos=\"{}\" rgba=\"{:.3g} 1\"/>\n", name,
                     mjcf_point(origin, scale), fmt::join(colour, " "));
}

std::string MjcfAssets::add_pieces(const std::string& name, const std::vector<Piece>& pieces, double scale,
                                   const std::optional<Floats3>& colour) {
  const std::string look = colour ? fmt::format(R"( group="0" rgba="{:.3g} 1")", fmt::join(*colour, " ")) : "";
  std::string geoms;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::string own = fmt::format("{}/{}", name, i);
    const model::Point3 origin = open_mesh(own, pieces[i], scale);
    print(text_, "\"/>\n");
    geoms += fmt::format("      <geom class=\"collision\" mesh=\"{}\" pos=\"{}\"{}/>\n", own, mjcf_point(origin, scale),
                         look);
  }
  return geoms;
}

}  // namespace strew::exports
