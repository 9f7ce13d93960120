// The ways in which a rigid body can lie on a level floor, and how likely each is when it is dropped.
#pragma once

#include <vector>

#include "src/geometry/convex_hull.hpp"

namespace strew::scene {

struct RestingPose {
  model::Point3 down;  // A unit vector in the body's own coordinates.
  double chance = 0;
};

/// The quasi-static estimate (Goldberg et al., "Part pose statistics", 1999): the body lands on each face of its hull
/// as often as the face's solid angle about the centre of mass, and topples on until that centre is over a face.
/// Precarious poses are left out, and over `max_poses` a fair sample is taken. The likeliest comes first.
std::vector<RestingPose> resting_poses(std::span<const model::Point3> points, const ConvexHull& hull,
                                       model::Point3 centre_of_mass, std::size_t max_poses);

}  // namespace strew::scene
