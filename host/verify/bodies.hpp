// True shapes in space, and whether they meet.
#pragma once

#include <functional>

#include "host/verify/frame.hpp"
#include "host/verify/indexed_mesh.hpp"

namespace strew::verify {

struct Body {
  const IndexedMesh* shape = nullptr;
  Frame frame{};

  Box bounds() const { return frame.bounds_of(shape->index().bounds()); }
  double lowest() const { return frame.at.z - frame.scale * shape->extent_along(frame.unturned({0, 0, -1})); }

  Body raised(double height) const {
    Body moved = *this;
    moved.frame.at.z += height;
    return moved;
  }
};

/// Says which faces count, from their corners in the world.
using FaceFilter = std::function<bool(const Triangle&)>;

/// True if one of the faces of `b` that count is closer than `distance` to a face of `a`.
bool faces_closer_than(const Body& a, const Body& b, double distance, const FaceFilter& counts = {});

/// True if one of the faces of `b` that count cuts `a` by more than `depth`, or is part of a piece inside it.
bool is_cut_by_faces(const Body& a, const Body& b, double depth, const FaceFilter& counts);

/// True if they cut each other by more than `depth`, or a piece of one is so deep in a solid of the other.
bool bodies_cut(const Body& a, const Body& b, double depth);

}  // namespace strew::verify
