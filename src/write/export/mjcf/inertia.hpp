// How a mesh's mass is spread.
#pragma once

#include "host/model/ground.hpp"

namespace strew::exports {

struct Inertia {
  model::Point3 centre;
  double volume = 0;
  std::array<double, 6> moments{};  // About the centre, for a mass of 1: xx, yy, zz, xy, xz and yz.
};

/// Of the mesh's solids, at an even density. A mesh with none is a sheet of this thickness.
Inertia inertia_of(const model::Mesh& mesh, double thickness);

}  // namespace strew::exports
