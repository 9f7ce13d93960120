// The `<asset>` section of a MuJoCo model, and the geoms that use it.
#pragma once

#include "src/write/export/mjcf/convex_pieces.hpp"
#include "src/write/export/models.hpp"
#include "src/write/export/text_file.hpp"

namespace strew::exports {

/// A point as an attribute's value, times `scale`.
std::string mjcf_point(model::Point3 point, double scale);

/// A mesh's copy with its solids found, which only some scenes do as they are read.
model::Mesh with_solids(model::Mesh mesh, double metres_per_unit);

/// Each function adds meshes whose names start with `name`, scaled into metres, and returns the lines of their geoms.
class MjcfAssets {
 public:
  /// A geom that is seen, and touches nothing.
  std::string add_visual(const std::string& name, const model::Mesh& mesh, double scale, const Floats3& colour);

  /// Geoms that collide. They are seen only if they have a colour.
  std::string add_pieces(const std::string& name, const std::vector<Piece>& pieces, double scale,
                         const std::optional<Floats3>& colour = {});

  Text& text() { return text_; }

 private:
  /// Leaves the element open. Vertices are floats, so they are written about the point that this returns.
  model::Point3 open_mesh(const std::string& name, std::span<const model::Point3> vertices, double scale);

  Text text_;
};

}  // namespace strew::exports
