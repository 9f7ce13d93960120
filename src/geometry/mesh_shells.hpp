// The connected pieces of a mesh, each wound one way, and their holes.
#pragma once

#include "src/geometry/mesh_sides.hpp"

namespace strew::scene {

/// A hole's corners, wound as a face that would close it.
using Hole = std::vector<std::uint32_t>;

struct Shell {
  std::vector<std::uint32_t> faces;
  std::vector<Hole> holes;
  double volume = 0;  // With the holes closed.
  double area = 0;
  bool points_in = false;  // The file shows most of the shell from inside, as for a room.
  bool is_two_sided = false;
  model::Bounds plan;
  model::Range<double> z{model::kUnlimited, -model::kUnlimited};
};

struct Shells {
  std::vector<Shell> list;
  std::vector<bool> inverted;  // By face: the file winds it against its shell, whose faces all point outwards.
};

/// A shell is faces joined by edges that only two of them use; or several such that are closed only together, as boxes
/// that share a side are. Of a piece whose faces are all there twice, back to back, it takes one of each.
Shells shells_of(const model::Mesh& mesh, const MeshSides& edges);

}  // namespace strew::scene
