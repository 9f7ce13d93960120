// Ground for tests, in forms that need neither GDAL nor Assimp: the GPU check runs where those are not installed.
#pragma once

#include <functional>

#include "host/model/scene.hpp"
#include "tests/support.hpp"

namespace strew::test {

/// An R16 file. `sample(column, row)` runs from 0 to 1.
std::string raw_samples(int columns, int rows, const std::function<double(int, int)>& sample);

/// A level or sloping rectangle of a nav mesh, with walls where `walls` names its sides: s, e, n, w.
struct NavNode {
  std::string group;
  model::Bounds rect;
  model::Point3 plane;  // z = x * plane.x + y * plane.y + plane.z.
  std::string walls = "senw";
};

std::string nav_mesh(const std::vector<NavNode>& nodes);

class MeshBuilder {
 public:
  /// Facing up, in so many cells each way.
  MeshBuilder& sheet(const model::Bounds& rect, const std::function<double(double, double)>& height, int cells = 1);
  MeshBuilder& floor(const model::Bounds& rect, double z, int cells = 1);

  /// Closed, and facing outwards.
  MeshBuilder& box(const model::Bounds& rect, double low, double high);

  /// Faces added from here on are of a new part.
  MeshBuilder& material(const std::string& name);

  /// The scene, whose first surface is a plane with a zone, with the mesh in that plane's place.
  model::Scene in(const Scene& scene, const std::vector<std::string>& nogo = {}) const;

  /// Returns the name that the builder's scene knows the mesh by.
  std::string add_to(SceneBuilder& builder) const;

 private:
  void quad(const std::array<model::Point3, 4>& corners);

  model::Mesh mesh_;
  std::vector<model::Part> parts_{{}};
};

}  // namespace strew::test
