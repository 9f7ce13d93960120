// The floors of a mesh over a point, in doubles and without the kernels.
#pragma once

#include <optional>

#include "host/model/triangle.hpp"

namespace strew::model {

/// Where the vertical through a point meets a face. The hit's `surface` and `cap` are left to the caller.
std::optional<Hit> hit_on_face(const Triangle& corners, const Face& face, Point point);

/// Of all that a vertical line meets of a mesh, what can be stood on, from the top.
std::vector<Hit> floors_among(std::vector<Hit> hits, double skin, bool early_mesh_rules);

}  // namespace strew::model
