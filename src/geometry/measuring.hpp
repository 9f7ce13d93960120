// An asset's footprint and heights from its mesh, upright and in each way that it can lie.
#pragma once

#include "host/model/asset.hpp"
#include "src/geometry/polygon_tools.hpp"

namespace strew::scene {

/// Sets the footprint of the points once they are turned, and returns their heights.
model::Range<double> measure_footprint(std::vector<model::Point3> points, const model::Quaternion& turn,
                                       const PolygonTools& tools, model::Plan& footprint);

/// The ways in which a mesh can lie, once its solids are found. None if it has no volume.
std::vector<model::Stance> stances_of(const model::Mesh& mesh, const PolygonTools& tools);

}  // namespace strew::scene
