#pragma once

#include "host/model/scene.hpp"
#include "host/results.hpp"

namespace strew::output {

/// A placed footprint: a convex polygon, anticlockwise, or else a disc about the pivot.
struct Outline {
  model::Ring corners;
  double radius = 0;
};

/// A semicircle's arc, and the plan of a tilted object, become sides that lie just outside them.
Outline outline_of(const model::Scene& scene, const Row& row);

/// Like `outline_of`, but a table's outline is without the room for its chairs.
Outline top_face_of(const model::Scene& scene, const Row& row);

/// True if the row's numbers are finite and in range, so that it has an outline.
bool has_sound_pose(const Row& row);

}  // namespace strew::output
