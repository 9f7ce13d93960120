#include "src/write/export/mjcf/inertia.hpp"

#include "host/model/solids.hpp"
#include "host/model/triangle.hpp"

namespace strew::exports {
namespace {

/// The integrals of 1, and of xx, yy, zz, xy, xz and yz.
struct Integrals {
  double size = 0;
  std::array<double, 6> products{};

  /// Adds a simplex with these corners and any others at 0. The divisor is 12 for a triangle, and 20 for a tetrahedron
  /// (Tonon, "Explicit exact formulas for the 3-D tetrahedron inertia tensor", 2004).
  void add(const model::Triangle& corners, double measure, double divisor) {
    size += measure;
    for (const auto [x, y, z] : {corners[0], corners[1], corners[2], corners[0] + corners[1] + corners[2]}) {
      const std::array terms{x * x, y * y, z * z, x * y, x * z, y * z};
      for (std::size_t i = 0; i < terms.size(); ++i) products.at(i) += terms.at(i) * measure / divisor;
    }
  }
};

}  // namespace

Inertia inertia_of(const model::Mesh& mesh, double thickness) {
  const model::Point3 centre = model::centre_of_mass(mesh);
  Integrals solid;
  Integrals sheet;
  for (const std::vector<model::Face>* faces : {&mesh.faces, &mesh.caps}) {
    for (const model::Face& face : *faces) {
      model::Triangle corners = corners_of(mesh, face);
      for (model::Point3& corner : corners) corner = corner - centre;
      const model::Point3 facing = std::apply(model::vector_area, corners);
      sheet.add(corners, length(facing) * thickness, 12);
      if ((face.flags & model::Face::kSolid) != 0)
        solid.add(corners, dot(facing, corners[0]) / ((face.flags & model::Face::kInverted) != 0 ? -3 : 3), 20);
    }
  }
  // A few small solids, such as the feet of a tray, do not stand for the whole.
  const Integrals& whole = solid.size > sheet.size / 4 ? solid : sheet;
  if (whole.size <= 0) return {centre};
  std::array<double, 6> mean = whole.products;
  for (double& product : mean) product /= whole.size;
  // A simulator refuses a body with no inertia about some axis.
  const double least = 1e-4 * (mean[0] + mean[1] + mean[2]);
  return {
      centre,
      whole.size,
      {mean[1] + mean[2] + least, mean[0] + mean[2] + least, mean[0] + mean[1] + least, -mean[3], -mean[4], -mean[5]}};
}

}  // namespace strew::exports
