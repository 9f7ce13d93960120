// The surfaces as meshes, for the 3D formats.
#pragma once

#include "src/write/export/formats.hpp"
#include "src/write/export/looks/shape.hpp"

namespace strew::exports {

/// By surface, the bounds of what all the source's tiles together have of it. They may be empty.
std::vector<model::Bounds> ground_bounds(const Source& source);

struct GroundShape {
  std::string name;
  std::string identifier;
  Shape shape;  // About the source's origin.
};

/// The surfaces, cut to the source's window and tile, without those of which nothing is left. None unless the source
/// asks for them.
std::vector<GroundShape> ground_of(const Source& source);

}  // namespace strew::exports
